# The suite links libdat2 alone, and reaches a provider by its IA name.

CONFORMANCE_FIXTURE = $(call objects,test/conformance/fixture)

$(BUILD)/test/conformance: private EXTRA_LIBS := -lcmocka
$(BUILD)/test/conformance: $(call objects,test/conformance) $(CONFORMANCE_FIXTURE) $(LIBDAT)
	$(link_program)

TEST_PROGRAMS += $(BUILD)/test/conformance
