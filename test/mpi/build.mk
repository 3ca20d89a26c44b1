# What MPI libraries do to a whole process, and so cannot share the conformance suite's.
# check.c is for mpicc, and is not built here.

$(BUILD)/test/mpi-allocator: private EXTRA_LIBS := -rdynamic -lcmocka -ldl
$(BUILD)/test/mpi-allocator: $(BUILD)/obj/test/mpi/allocator.o $(BUILD)/obj/test/mpi/hooks.o \
		$(CONFORMANCE_FIXTURE) $(LIBDAT)
	$(link_program)

$(BUILD)/test/mpi-plugin.so: private EXTRA_LIBS := -shared -lcmocka
$(BUILD)/test/mpi-plugin.so: $(BUILD)/obj/test/mpi/plugin.o $(CONFORMANCE_FIXTURE) $(LIBDAT)
	$(link_program)

$(BUILD)/test/mpi-unload: private EXTRA_LIBS := -ldl
$(BUILD)/test/mpi-unload: $(BUILD)/obj/test/mpi/unload.o
	$(link_program)

TEST_PROGRAMS += $(addprefix $(BUILD)/test/mpi-,allocator plugin.so unload)
