# The suite links libdat2 alone, and reaches a provider by its IA name.

CONFORMANCE_FIXTURE = $(call objects,test/conformance/fixture)

$(BUILD)/test/conformance: private EXTRA_LIBS := -lcmocka
$(BUILD)/test/conformance: $(call objects,test/conformance) $(CONFORMANCE_FIXTURE) $(LIBDAT)
	$(link_program)

# record.h explains the first. The second pairs each function that is a macro with what it calls.
RECORDED := $(BUILD)/obj/test/conformance/recorded.h
DAT_HEADERS := $(wildcard dat/include/dat2/*.h)

$(RECORDED): $(DAT_HEADERS)
	@mkdir -p $(@D)
	echo '#include "test/conformance/fixture/record.h"' >$@
	sed -nE -e /dat_extension_op/d \
		-e 's/^DAT_RETURN (dat_\w+)\(.*/#define \1(...) RECORD("\1", \1(__VA_ARGS__))/p' \
		$^ >>$@

$(BUILD)/test/macros: $(DAT_HEADERS)
	@mkdir -p $(@D)
	$(CPP) -dM -Idat/include dat/include/dat2/dat_ib_extensions.h | sed -nE \
		-e 's/^#define (dat_\w+)\(.* dat_extension_op\([^,]*, *(\w+).*/\1 \2/p' -e t \
		-e 's/^#define (dat_\w+)(\([^)]*\))? (dat_\w+).*/\1 \3/p' >$@

$(call objects,test/conformance) $(CONFORMANCE_FIXTURE): $(RECORDED)
$(BUILD)/obj/test/conformance/%.o: private EXTRA_FLAGS = -include $(RECORDED)

TEST_PROGRAMS += $(BUILD)/test/conformance $(BUILD)/test/macros
