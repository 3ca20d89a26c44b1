# `make test` builds and runs every test; `make test TESTS='unit interop'` only those so named.

.PHONY: test
test: test-programs
	@BUILD=$(BUILD) test/run $(TESTS)
