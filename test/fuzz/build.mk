# The fuzz targets, built with clang from objects of their own. `make fuzz` runs each for
# FUZZ_SECONDS, and `make fuzz TARGETS='shm iwarp'` only those.

FUZZ := $(BUILD)/fuzz
FUZZ_CC ?= clang
FUZZ_FLAGS ?= -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_SECONDS ?= 600
FUZZ_PROGRAMS := $(addprefix $(FUZZ)/bin/,conf dapltest iwarp mpa scm shm ucm)

fuzz_objects = $(patsubst %.c,$(FUZZ)/obj/%.o,$(wildcard $(addsuffix .c,$(1))))

$(FUZZ)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(BASE_FLAGS) $(FUZZ_FLAGS) -MMD -MP -c $< -o $@
-include $(shell find $(FUZZ)/obj -name '*.d' 2>/dev/null)

FUZZ_DEVICE := test/fuzz/device $(addprefix dapl/,address lock log reactor settings sleep timer)
FUZZ_ENGINE := $(FUZZ_DEVICE) test/fuzz/soft_qp soft/* soft/iwarp/* soft/shm/*
FUZZ_VERBS := $(FUZZ_DEVICE) test/fuzz/verbs_port openib_common/gid openib_common/message
FUZZ_STREAM := test/fuzz/handshake test/fuzz/stream dapl/callers

$(FUZZ)/bin/conf: $(call fuzz_objects,test/fuzz/file) \
	$(patsubst $(BUILD)/%,$(FUZZ)/%,$(filter-out %/search.o,$(DAT_CONF_OBJECTS)))
$(FUZZ)/bin/dapltest: $(call fuzz_objects,test/fuzz/file \
	$(addprefix dapltest/,command options script values wire))
$(FUZZ)/bin/conf $(FUZZ)/bin/dapltest: private WRAPPED := fopen fread

$(FUZZ)/bin/scm: $(call fuzz_objects,$(FUZZ_VERBS) $(FUZZ_STREAM) \
	$(addprefix openib_scm/,active connection passive))
$(FUZZ)/bin/mpa: $(call fuzz_objects,$(FUZZ_ENGINE) $(FUZZ_STREAM) soft/cm/*)
$(FUZZ)/bin/scm $(FUZZ)/bin/mpa: private WRAPPED := bind connect getrandom

$(FUZZ)/bin/ucm: $(call fuzz_objects,$(FUZZ_VERBS) test/fuzz/handshake \
	$(addprefix openib_ucm/,active connection device index input message output passive peer))
$(FUZZ)/bin/ucm: private WRAPPED := ibv_destroy_ah ucm_resolver_start

$(FUZZ)/bin/iwarp $(FUZZ)/bin/shm: $(call fuzz_objects,$(FUZZ_ENGINE) \
	$(addprefix test/fuzz/,arena consumer seeds))
$(FUZZ)/bin/iwarp: private WRAPPED := getrandom syscall
$(FUZZ)/bin/shm: private WRAPPED := getrandom syscall dapl_nap process_vm_readv process_vm_writev

$(FUZZ_PROGRAMS): $(FUZZ)/bin/%: $(FUZZ)/obj/test/fuzz/%.o $(FUZZ)/obj/test/fuzz/fuzz.o
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FUZZ_FLAGS) $^ $(WRAPPED:%=-Wl,--wrap=%) -Wl,--as-needed -libverbs -o $@

.PHONY: fuzz fuzz-programs
fuzz-programs: $(FUZZ_PROGRAMS)

fuzz: fuzz-programs
	@status=0; \
	for target in $(or $(TARGETS),$(notdir $(FUZZ_PROGRAMS))); do \
		test/fuzz/run $(FUZZ)/bin/$$target $(FUZZ)/$$target \
			-max_total_time=$(FUZZ_SECONDS) || status=1; \
	done; \
	exit $$status
