# libdat2 and the public headers.

# What a tool needs in order to find and read dat.conf as the library does.
DAT_CONF_OBJECTS := $(call objects,dat/conf) $(filter-out %/host_fault.o,$(COMMON_OBJECTS))

$(LIBDAT): $(call objects,dat) $(DAT_CONF_OBJECTS) dat/libdat2.map
	$(link_library)
$(LIBDAT): private EXTRA_LIBS := -ldl

# SYSCONFDIR is compiled in, so a change of it must rebuild the object.
$(BUILD)/obj/dat/conf/search.o: private EXTRA_FLAGS := -DSYSCONFDIR='"$(SYSCONFDIR)"'
$(BUILD)/obj/dat/conf/search.o: $(BUILD)/obj/dat/sysconfdir
$(BUILD)/obj/dat/sysconfdir: FORCE
	@mkdir -p $(@D)
	@echo '$(SYSCONFDIR)' | cmp -s - $@ || echo '$(SYSCONFDIR)' >$@

.PHONY: install-libdat install-headers
install-libdat: $(LIBDAT)
	$(call install_library,$<)

install-headers:
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/dat2" dat/include/dat2/*.h

PRODUCTS += $(LIBDAT)
INSTALL_STEPS += install-libdat install-headers
