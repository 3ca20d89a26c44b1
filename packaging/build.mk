# dat2.pc, `make uninstall`, the source tarball, and the packages that are built from it.

PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
RELEASE := udapl-$(VERSION)
TARBALL := $(BUILD)/$(RELEASE).tar.gz

.PHONY: install-pkgconfig uninstall dist deb rpm

install-pkgconfig:
	PREFIX="$(PREFIX)" LIBDIR="$(LIBDIR)" INCLUDEDIR="$(INCLUDEDIR)" VERSION=$(VERSION) \
		packaging/write-pc | install -D -m 644 /dev/stdin "$(DESTDIR)$(PKGCONFIGDIR)/dat2.pc"

INSTALL_STEPS += install-pkgconfig

# An install into a scratch folder is the list of what to remove, so there is no second list to keep.
# The system's own folders stay, even if they are empty.
uninstall:
	@model=$$(mktemp -d) && trap 'rm -rf "$$model"' EXIT && \
	$(MAKE) -s install DESTDIR="$$model" >/dev/null && \
	packaging/uninstall "$$model" "$(DESTDIR)" "$(SYSCONFDIR)/dat.conf" \
		"$(if $(filter /usr /usr/local,$(PREFIX)),$(INCLUDEDIR),$(PREFIX))"

DIST_FILES = $(if $(wildcard .git),$(shell git ls-files),$(call tree,! -path './$(BUILD)/*'))

dist:
	@mkdir -p $(BUILD)
	@tar --create --gzip --file $(TARBALL) --transform 's|^|$(RELEASE)/|S' \
		--owner=0 --group=0 --numeric-owner --mode=go=rX $(sort $(DIST_FILES))
	@echo $(TARBALL)

# The packagers choose their own folders and flags, so this make's settings must not reach theirs.
PACKAGER := env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u DESTDIR

deb: dist
	rm -rf $(BUILD)/deb
	mkdir $(BUILD)/deb
	tar --extract --file $(TARBALL) --directory $(BUILD)/deb
	cd $(BUILD)/deb/$(RELEASE) && cp -r packaging/debian . && \
		$(PACKAGER) dpkg-buildpackage --build=binary --no-sign $(DEB_FLAGS)
	rm -r $(BUILD)/deb/$(RELEASE)

# Debian's rpm does not know what dpkg has installed.
RPM_FLAGS ?= $(if $(wildcard /etc/debian_version),--nodeps)

rpm: dist
	rm -rf $(BUILD)/rpm
	$(PACKAGER) rpmbuild -tb --define '_topdir $(abspath $(BUILD))/rpm' $(RPM_FLAGS) $(TARBALL)
