# Unit tests of the core. Each links the file of its own name.

CORE_UNITS := $(patsubst test/unit/%.c,$(BUILD)/test/unit/core_%,$(wildcard test/unit/*.c))

$(BUILD)/test/unit/core_lock: $(BUILD)/obj/dapl/sleep.o
$(CORE_UNITS): private EXTRA_LIBS := $(LTO) -lcmocka
$(CORE_UNITS): $(BUILD)/test/unit/core_%: $(BUILD)/obj/test/unit/%.o $(BUILD)/obj/dapl/%.o
	$(link_program)

TEST_PROGRAMS += $(CORE_UNITS)
