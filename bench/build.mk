$(BUILD)/bench/floor: $(BUILD)/obj/bench/floor.o
	$(link_program)

.PHONY: bench
bench: all $(BUILD)/bench/floor
	BUILD=$(abspath $(BUILD)) bench/run
