# SPDX-License-Identifier: BSD-2-Clause
# The packages have the names of OFED DAPL's, so that they upgrade those.

Name:           dapl
Version:        3.0.0
Release:        1%{?dist}
Summary:        The DAT API for RDMA (uDAPL)
License:        BSD-2-Clause
Source0:        udapl-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libnl-route-3.0)
BuildRequires:  pkgconfig(librdmacm)

# Red Hat's packages keep dat.conf in /etc/rdma. /etc/dat.conf is read too.
%global confdir %{_sysconfdir}/rdma
%global folders PREFIX=%{_prefix} BINDIR=%{_bindir} LIBDIR=%{_libdir} INCLUDEDIR=%{_includedir} MANDIR=%{_mandir} SYSCONFDIR=%{confdir}

%description
uDAPL is a drop-in replacement for OFED DAPL 2.1.10. It runs DAT programs on
InfiniBand, RoCE and iWARP adapters or, with none, over shared memory and TCP.

%package devel
Summary:        Headers and manual pages for the DAT API
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description devel
What it takes to build a program against uDAPL.

%package utils
Summary:        Tools that check and measure DAT adapters
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description utils
dapltest proves and measures a fabric. datctl lists, checks and generates the
entries of dat.conf.

%prep
%setup -q -n udapl-%{version}

%build
%set_build_flags
%make_build %{folders}

%install
%make_install %{folders}

%post -p /sbin/ldconfig
%postun -p /sbin/ldconfig

%files
%license LICENSE
%doc README.md docs
%dir %{confdir}
%config(noreplace) %{confdir}/dat.conf
%{_libdir}/lib*.so.*
%{_mandir}/man5/*

%files devel
%doc examples/*.c
%{_includedir}/*
%{_libdir}/lib*.so
%{_libdir}/pkgconfig/dat2.pc
%{_mandir}/man[37]/*

%files utils
%{_bindir}/*
%{_datadir}/bash-completion
%{_mandir}/man1/*

%changelog
* Sat Dec 26 2026 The uDAPL project <maintainers@udapl.example.org> - 3.0.0-1
- Replace OFED DAPL 2.1.10, under the same package names.
