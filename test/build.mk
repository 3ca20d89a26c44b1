# `make test` builds and runs every test; `make test TESTS='unit interop'` only those so named.
# Each of SANITIZERS has a build of its own, on which many of the tests run again.

SANITIZERS ?= asan tsan

# These builds are run once, so the time to compile them counts as much as their speed.
asan_FLAGS := -Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# The fences that TSan cannot model order shared memory between processes, which it does not see.
tsan_FLAGS := -Og -g1 -fsanitize=thread -Wno-tsan
# Counts must be exact, because gcov derives most of them from the others.
coverage_FLAGS := -O0 -g1 --coverage -fprofile-update=atomic
VARIANTS := $(addprefix build-,asan tsan coverage)

# Cancellation unwinds this file's frames behind ASan's back, which would leave their guards in place.
$(BUILD)/obj/dapl/sleep.o: private CPPFLAGS += $(if $(findstring =address,$(CFLAGS)),--param=asan-stack=0)

.PHONY: test coverage $(VARIANTS)
$(VARIANTS): build-%:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/$* CFLAGS='$($*_FLAGS)' LTO= test-programs

test: test-programs $(addprefix build-,$(SANITIZERS))
	@BUILD=$(BUILD) SANITIZERS='$(SANITIZERS)' test/run $(TESTS)

coverage: build-coverage
	@BUILD=$(BUILD)/coverage test/harness/coverage $(TESTS)
