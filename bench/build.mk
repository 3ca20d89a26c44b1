$(BUILD)/bench/floor: $(BUILD)/obj/bench/floor.o
	$(link_program)

$(BUILD)/bench/scale: $(call objects,bench/scale) $(LIBDAT)
	$(link_program)
TEST_PROGRAMS += $(BUILD)/bench/scale

$(BUILD)/bench/scale_floor: EXTRA_LIBS = -lrdmacm -libverbs
$(BUILD)/bench/scale_floor: $(BUILD)/obj/bench/scale_floor.o $(BUILD)/obj/bench/scale/process.o
	$(link_program)

$(BUILD)/bench/calls: private EXTRA_LIBS = -libverbs
$(BUILD)/bench/calls: $(call objects,bench/calls) $(addprefix $(BUILD)/obj/bench/scale/,node.o process.o) \
		$(LIBDAT)
	$(link_program)

BENCHMARKS ?= speed curves instructions scaling

.PHONY: bench
bench: all $(addprefix $(BUILD)/bench/,calls floor scale scale_floor)
	for benchmark in $(BENCHMARKS); do BUILD=$(abspath $(BUILD)) bench/$$benchmark || exit; done
