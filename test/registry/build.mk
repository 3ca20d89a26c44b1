# Tests of libdat2, on a fake provider.

REGISTRY_OBJ := $(BUILD)/obj/test/registry
FAKE_PROVIDER := $(BUILD)/test/registry/libfake.so
REGISTRY_PROGRAMS := $(addprefix $(BUILD)/test/,unit/dat_conf unit/registry registry/probe)

$(FAKE_PROVIDER): $(REGISTRY_OBJ)/fake_provider.o
	@mkdir -p $(@D)
	$(CC) -shared -pthread $(CFLAGS) $(LDFLAGS) $< -ldl -o $@

$(BUILD)/test/unit/dat_conf: $(REGISTRY_OBJ)/conf_test.o $(DAT_CONF_OBJECTS)
$(BUILD)/test/unit/registry: $(REGISTRY_OBJ)/registry_test.o $(LIBDAT) | $(FAKE_PROVIDER)
$(BUILD)/test/registry/probe: $(REGISTRY_OBJ)/probe.o
$(REGISTRY_PROGRAMS): private EXTRA_LIBS := -lcmocka -ldl
$(REGISTRY_PROGRAMS):
	$(link_program)

TEST_PROGRAMS += $(REGISTRY_PROGRAMS)
