$(BUILD)/bench/floor: $(BUILD)/obj/bench/floor.o
	$(link_program)

$(BUILD)/bench/scale: $(call objects,bench/scale) $(LIBDAT)
	$(link_program)
TEST_PROGRAMS += $(BUILD)/bench/scale

$(BUILD)/bench/scale_floor: EXTRA_LIBS = -lrdmacm -libverbs
$(BUILD)/bench/scale_floor: $(BUILD)/obj/bench/scale_floor.o $(BUILD)/obj/bench/scale/process.o
	$(link_program)

BENCHMARKS ?= speed curves scaling

.PHONY: bench
bench: all $(addprefix $(BUILD)/bench/,floor scale scale_floor)
	for benchmark in $(BENCHMARKS); do BUILD=$(abspath $(BUILD)) bench/$$benchmark || exit; done
