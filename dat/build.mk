# libdat2 and the public headers.

dat_objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addprefix dat/,$(1))))

# What it takes to say why an RDMA device is unusable. The verbs providers have their own copy,
# because they also run under OFED DAPL's libdat2.
DAT_HOST_OBJECTS := $(call dat_objects,host*.c fault.c)
$(addprefix $(BUILD)/lib/,libdaplofa.so.2 libdaploscm.so.2 libdaploucm.so.2): $(DAT_HOST_OBJECTS)

# What a tool needs in order to find and read dat.conf as the library does.
DAT_CONF_OBJECTS := $(call dat_objects,conf*.c convention.c discovery.c match.c settings.c) \
	$(DAT_HOST_OBJECTS)

$(LIBDAT): $(filter-out %/host_fault.o,$(call objects,dat)) dat/libdat2.map
	$(link_library)
$(LIBDAT): private EXTRA_LIBS := -ldl

# SYSCONFDIR is compiled in, so a change of it must rebuild the object.
$(BUILD)/obj/dat/conf_search.o: private EXTRA_FLAGS := -DSYSCONFDIR='"$(SYSCONFDIR)"'
$(BUILD)/obj/dat/conf_search.o: $(BUILD)/obj/dat/sysconfdir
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
