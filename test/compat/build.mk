# The tests of libdat.so.1.

COMPAT_TESTS := $(BUILD)/test/compat
COMPAT_OBJECTS := $(BUILD)/obj/test/compat
# Programs here are a folder deeper than link_program expects.
COMPAT_LIBS := -Wl,-rpath,'$$ORIGIN/../../lib' -ldl

$(COMPAT_OBJECTS)/%.o: private EXTRA_FLAGS := $(DAT1_FLAGS)

# What the shim lacks is found in libdat2, which therefore comes first.
$(COMPAT_TESTS)/conformance: $(call objects,test/conformance test/conformance/fixture) \
		$(COMPAT_OBJECTS)/shim.o $(COMPAT_OBJECTS)/selection.o \
		$(BUILD)/obj/dat/compat/unchanged.o $(LIBDAT) $(LIBDAT1) test/compat/shim.map
	$(link_program)
$(COMPAT_TESTS)/conformance: private EXTRA_LIBS := -Wl,--no-as-needed $(LIBDAT1) -lcmocka \
	$(COMPAT_LIBS) -Wl,--version-script=test/compat/shim.map \
	-Wl,--wrap=register_test,--wrap=expect_done_at,--wrap=offers

$(COMPAT_TESTS)/edges: $(COMPAT_OBJECTS)/edges.o $(LIBDAT1)
	$(link_program)
$(COMPAT_TESTS)/edges: private EXTRA_LIBS := $(LIBDAT1) -lcmocka $(COMPAT_LIBS)

$(COMPAT_TESTS)/load: $(COMPAT_OBJECTS)/load.o
	$(link_program)
$(COMPAT_TESTS)/load: private EXTRA_LIBS := $(COMPAT_LIBS)

COMPAT_PLUGINS := $(addprefix $(COMPAT_TESTS)/,linked1.so linked2.so dlsym1.so dlsym2.so)
$(COMPAT_PLUGINS): test/compat/consumer.c $(LIBDAT1)
	@mkdir -p $(@D)
	$(CC) -shared -fPIC $(BASE_FLAGS) $(DAT1_FLAGS) $(WARNINGS) $(CFLAGS) $(LDFLAGS) $< \
		$(EXTRA_FLAGS) $(COMPAT_LIBS) -o $@
$(COMPAT_TESTS)/linked1.so: private EXTRA_FLAGS := $(LIBDAT1)
$(COMPAT_TESTS)/linked2.so: private EXTRA_FLAGS := -DWITH_DAT2 $(LIBDAT)
$(COMPAT_TESTS)/dlsym1.so: private EXTRA_FLAGS := -DBY_DLSYM
$(COMPAT_TESTS)/dlsym2.so: private EXTRA_FLAGS := -DBY_DLSYM -DWITH_DAT2

TEST_PROGRAMS += $(addprefix $(COMPAT_TESTS)/,conformance edges load) $(COMPAT_PLUGINS)
