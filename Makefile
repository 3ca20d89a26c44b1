# Each directory describes itself in a build.mk. Everything is built under $(BUILD).

VERSION := 3.0.0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),/etc,$(PREFIX)/etc)
BUILD ?= build

CFLAGS ?= -O2 -g
# Link-time optimisation inlines the transport into the core's data path.
LTO ?= -flto=auto
PKG_CONFIG ?= pkg-config

# The builder's flags come later, and win. glibc fortifies only optimised code, and a sanitizer
# cannot see into a fortified call.
FORTIFY = $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS))$(filter -fsanitize=%,$(CFLAGS)),,\
	$(if $(filter-out -O0,$(lastword $(filter -O%,$(CFLAGS)))),-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2))
HARDENING ?= -fstack-protector-strong -fstack-clash-protection $(FORTIFY)
LINK_HARDENING ?= -Wl,-z,relro,-z,now,-z,noexecstack

WARNINGS := -Wall -Wextra -Wshadow -Wundef -Wvla -Wformat=2 -Wstrict-prototypes
STRICT_WARNINGS := $(WARNINGS) -Wconversion -Wmissing-prototypes -Wcast-qual -Wwrite-strings \
	-Wpointer-arith -Wold-style-definition
BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -I. -Idat/include -DPROJECT_VERSION='"$(VERSION)"'

# A build.mk adds to these.
PRODUCTS :=
TEST_PROGRAMS :=
INSTALL_STEPS :=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all test-programs install lint format clean FORCE

# $(call objects,DIR...): an object for each C file in the directories.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$(1))))

# EXTRA_FLAGS and EXTRA_LIBS are set per target.
$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(if $(filter test/%,$<),$(WARNINGS),$(STRICT_WARNINGS) $(HARDENING)) \
		-fPIC -pthread $(EXTRA_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# Links the objects and libraries among the prerequisites, under the version script among them.
# The library stays mapped after dlclose, because its thread or a consumer's may still be in it.
define link_library
	@mkdir -p $(@D)
	$(CC) -shared -pthread $(EXTRA_FLAGS) $(CFLAGS) $(LINK_HARDENING) $(LDFLAGS) -Wl,-soname,$(@F) \
		-Wl,--version-script=$(filter %.map,$^) -Wl,-z,defs,-z,nodelete \
		$(filter %.o %.so.2,$^) $(EXTRA_LIBS) -o $@
	ln -sf $(@F) $(basename $@)
endef

# The run path is a default that LD_LIBRARY_PATH overrides. It suits the build tree and
# $(PREFIX) alike.
define link_program
	@mkdir -p $(@D)
	$(CC) -pie -pthread $(CFLAGS) $(LINK_HARDENING) $(LDFLAGS) \
		-Wl,--enable-new-dtags,-rpath,'$$ORIGIN/../lib' $(filter %.o %.so.2,$^) $(EXTRA_LIBS) -o $@
endef

# $(call install_library,FILE): the file under its soname, and the unversioned link.
define install_library
	install -D -m 755 $(1) "$(DESTDIR)$(LIBDIR)/$(notdir $(1))"
	ln -sf $(notdir $(1)) "$(DESTDIR)$(LIBDIR)/$(basename $(notdir $(1)))"
endef

LIBDAT := $(BUILD)/lib/libdat2.so.2

include $(sort $(wildcard */build.mk */*/build.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

all: $(PRODUCTS)

test-programs: all $(TEST_PROGRAMS)

install: $(INSTALL_STEPS)

tree = $(shell find . \( -name .git -o -path ./build \) -prune -o -type f $(1) -printf '%P\n')
C_FILES = $(call tree,-name '*.[ch]')
SCRIPTS = $(shell grep -lE '^#!.*\b(ba)?sh$$|^# shellcheck shell=' $(call tree,-size -100k))

lint:
	clang-format --dry-run --Werror $(C_FILES)
	$(CC) $(BASE_FLAGS) $(LINT_FLAGS) $(STRICT_WARNINGS) -Werror -fsyntax-only \
		$(filter-out test/%,$(filter %.c,$(C_FILES)))
	printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P "$$(nproc)" -I{} \
		clang-tidy --quiet {} -- $(BASE_FLAGS) $(LINT_FLAGS) -fno-caret-diagnostics
	shellcheck -x $(SCRIPTS)

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)
