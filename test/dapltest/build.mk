# Tests of dapltest.

DAPLTEST_OBJ := $(BUILD)/obj/dapltest
DAPLTEST_UNITS := $(addprefix $(BUILD)/test/unit/dapltest_,options stats wire)
DAPLTEST_SHIM := $(BUILD)/test/dapltest/corrupt.so

$(BUILD)/test/unit/dapltest_options: $(addprefix $(DAPLTEST_OBJ)/,command.o options.o script.o values.o)
$(BUILD)/test/unit/dapltest_stats: $(DAPLTEST_OBJ)/stats.o
$(BUILD)/test/unit/dapltest_wire: $(addprefix $(DAPLTEST_OBJ)/,command.o wire.o)
$(DAPLTEST_UNITS): private EXTRA_LIBS := $(LTO) -lcmocka
$(DAPLTEST_UNITS): $(BUILD)/test/unit/dapltest_%: $(BUILD)/obj/test/dapltest/%_test.o
	$(link_program)

$(DAPLTEST_SHIM): $(BUILD)/obj/test/dapltest/corrupt.o
	@mkdir -p $(@D)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) $< -ldl -o $@

TEST_PROGRAMS += $(DAPLTEST_UNITS) $(DAPLTEST_SHIM)
