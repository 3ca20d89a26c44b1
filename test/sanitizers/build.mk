# A program with faults for the sanitizers to find.

$(BUILD)/test/sanitizers/sinner: $(BUILD)/obj/test/sanitizers/sinner.o
	$(link_program)

TEST_PROGRAMS += $(BUILD)/test/sanitizers/sinner
