# The software provider's own tests, on the conformance suite's fixture. The provider binds to the
# functions in spy.c, because the program exports them.

$(BUILD)/test/soft: private EXTRA_LIBS := -rdynamic -lcmocka -lseccomp
$(BUILD)/test/soft: $(call objects,test/soft) $(CONFORMANCE_FIXTURE) $(LIBDAT)
	$(link_program)

TEST_PROGRAMS += $(BUILD)/test/soft
