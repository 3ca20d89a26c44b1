# The model test. `make soak` runs it for SOAK_SECONDS on the software provider, from a new seed.

SOAK_SECONDS ?= 600

$(BUILD)/test/model: $(call objects,test/model) $(LIBDAT)
	$(link_program)

.PHONY: soak
soak: all $(BUILD)/test/model
	@BUILD=$(abspath $(BUILD)) LD_LIBRARY_PATH=$(abspath $(BUILD))/lib \
		SOAK_SECONDS=$(SOAK_SECONDS) test/model/model.host.sh

TEST_PROGRAMS += $(BUILD)/test/model
