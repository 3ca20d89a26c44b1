# `make demo` runs the example and dapltest's sweep on the software provider, and
# `make demo IA=NAME` on another adapter.

HELLO := $(BUILD)/examples/hello

$(HELLO): $(BUILD)/obj/examples/hello.o $(LIBDAT)
	$(link_program)

.PHONY: demo
demo: all
	@BUILD=$(BUILD) examples/demo $(IA)

PRODUCTS += $(HELLO)
