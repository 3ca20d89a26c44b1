# Faults on any provider. The provider binds to the stand-in of device.c, because the program exports it.

$(BUILD)/test/faults: private EXTRA_LIBS := -rdynamic -lcmocka -lseccomp -ldl
$(BUILD)/test/faults: $(call objects,test/faults) $(CONFORMANCE_FIXTURE) $(LIBDAT) \
		$(addprefix $(BUILD)/obj/test/soft/,twins.o spy.o process.o)
	$(link_program)

TEST_PROGRAMS += $(BUILD)/test/faults
