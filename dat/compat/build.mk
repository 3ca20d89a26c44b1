# libdat.so.1 and the DAT 1.2 headers.

LIBDAT1 := $(BUILD)/lib/libdat.so.1
DAT1_FLAGS := -Idat/compat/include
LINT_FLAGS += $(DAT1_FLAGS)

# It needs the libdat2 of its own release, so its folder comes before LD_LIBRARY_PATH.
$(LIBDAT1): $(call objects,dat/compat) dat/compat/libdat.map $(LIBDAT)
	$(link_library)
$(LIBDAT1): private EXTRA_LIBS := -ldl -Wl,--disable-new-dtags,-rpath,'$$ORIGIN'

.PHONY: install-libdat1
install-libdat1: $(LIBDAT1)
	$(call install_library,$<)
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/dat" dat/compat/include/dat/*.h

PRODUCTS += $(LIBDAT1)
INSTALL_STEPS += install-libdat1
