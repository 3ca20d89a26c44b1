# A program for each provider's protocol, on the conformance suite's fixture. The provider binds to
# the functions in spy.c, because the program exports them.

WIRE_PROGRAMS := $(addprefix $(BUILD)/test/wire-,scm cma ucm loss)

$(BUILD)/test/wire-scm: $(call objects,test/wire/scm)
$(BUILD)/test/wire-cma: $(call objects,test/wire/cma)
$(BUILD)/test/wire-ucm: $(call objects,test/wire/ucm)
$(BUILD)/test/wire-loss: $(call objects,test/wire/loss)
$(WIRE_PROGRAMS): private EXTRA_LIBS := -rdynamic -lcmocka -lrdmacm -libverbs -ldl
$(WIRE_PROGRAMS): $(call objects,test/wire) $(CONFORMANCE_FIXTURE) $(LIBDAT)
	$(link_program)

TEST_PROGRAMS += $(WIRE_PROGRAMS)
