# The core is not a library of its own: each provider links it with its transport and manager.
CORE_OBJECTS := $(call objects,dapl)

# Optimised as one unit. Exceptions make pthread_cleanup_push free until a thread is cancelled.
# Packing an event's fields into vectors costs more instructions than storing them.
# Where a function starts in its cache line moves the shared-memory latency by 6%.
PROVIDER_FLAGS := $(LTO) -fexceptions -fno-semantic-interposition -fno-plt -fno-tree-slp-vectorize \
	-falign-functions=64
$(CORE_OBJECTS): private EXTRA_FLAGS = $(PROVIDER_FLAGS)

# $(eval $(call provider,LIBRARY,DIR,OBJECTS,LIBS)): builds and installs a provider from the
# sources and the version script in DIR.
define provider
PRODUCTS += $(BUILD)/lib/$(1)
INSTALL_STEPS += install-$(2)
$(BUILD)/obj/$(2)/%.o: private EXTRA_FLAGS = $(PROVIDER_FLAGS)
$(BUILD)/lib/$(1): private EXTRA_FLAGS = $(PROVIDER_FLAGS)
$(BUILD)/lib/$(1): private EXTRA_LIBS = $(4)
$(BUILD)/lib/$(1): $(call objects,$(2)) $(3) $(CORE_OBJECTS) $(2)/exports.map $(LIBDAT)
	$$(link_library)
.PHONY: install-$(2)
install-$(2): $(BUILD)/lib/$(1)
	$$(call install_library,$$<)
endef
