# datctl, its bash completion, and the manual pages for it and dat.conf.

DATCTL := $(BUILD)/bin/datctl
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions

NETLINK_FLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libnl-route-3.0))
LINT_FLAGS += $(NETLINK_FLAGS)
$(call objects,datctl): private EXTRA_FLAGS = $(NETLINK_FLAGS)

# datctl must run on our libdat2 to report that another one shadows it. Unlike a run path, this
# older kind of search path comes before LD_LIBRARY_PATH.
DATCTL_LIBDIR := $(shell realpath -ms --relative-to="$(BINDIR)" "$(LIBDIR)")
$(BUILD)/obj/datctl/libdir: FORCE
	@mkdir -p $(@D)
	@echo '$(DATCTL_LIBDIR)' | cmp -s - $@ || echo '$(DATCTL_LIBDIR)' >$@

$(DATCTL): $(call objects,datctl) $(DAT_CONF_OBJECTS) $(COMMON_OBJECTS) \
		$(BUILD)/obj/dapl/settings.o $(LIBDAT) $(BUILD)/obj/datctl/libdir
	$(link_program)
$(DATCTL): private EXTRA_LIBS = $(LTO) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/$(DATCTL_LIBDIR)' \
	$(shell $(PKG_CONFIG) --libs libnl-route-3.0) -ljansson -ldl

.PHONY: install-datctl
install-datctl: $(DATCTL)
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $<
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" man/datctl.1
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man5" man/dat.conf.5
	install -D -m 644 datctl/completion.bash "$(DESTDIR)$(COMPLETIONDIR)/datctl"

PRODUCTS += $(DATCTL)
INSTALL_STEPS += install-datctl
