$(BUILD)/bench/floor: $(BUILD)/obj/bench/floor.o
	$(link_program)

$(BUILD)/bench/scale: $(call objects,bench/scale) $(LIBDAT)
	$(link_program)
TEST_PROGRAMS += $(BUILD)/bench/scale

BENCHMARKS ?= speed curves scaling

.PHONY: bench
bench: all $(BUILD)/bench/floor $(BUILD)/bench/scale
	for benchmark in $(BENCHMARKS); do BUILD=$(abspath $(BUILD)) bench/$$benchmark || exit; done
