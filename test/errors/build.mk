# Programs that fail each call of the libraries in turn, on the conformance suite's fixture.

ERROR_PROGRAMS := $(BUILD)/test/errors-provider $(BUILD)/test/errors-registry

$(BUILD)/test/errors-provider: $(call objects,test/errors/provider)
$(BUILD)/test/errors-registry: $(BUILD)/obj/test/errors/registry.o
$(ERROR_PROGRAMS): private EXTRA_LIBS := -lcmocka -ldl
$(ERROR_PROGRAMS): $(call objects,test/errors/injector) $(CONFORMANCE_FIXTURE) $(LIBDAT)
	$(link_program)

TEST_PROGRAMS += $(ERROR_PROGRAMS)
