# dapltest, and its manual page.

DAPLTEST := $(BUILD)/bin/dapltest

$(DAPLTEST): $(call objects,dapltest) $(LIBDAT)
	$(link_program)
# Link-time optimisation puts the posts and polls inside the sweep's loops.
$(DAPLTEST): private EXTRA_LIBS := $(LTO) -ljansson -ldl
$(call objects,dapltest): private EXTRA_FLAGS := $(LTO)

.PHONY: install-dapltest
install-dapltest: $(DAPLTEST)
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $<
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" man/dapltest.1

PRODUCTS += $(DAPLTEST)
INSTALL_STEPS += install-dapltest
