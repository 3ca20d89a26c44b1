# The verbs transport, which each verbs provider links.
$(BUILD)/obj/openib_common/%.o: private EXTRA_FLAGS = $(PROVIDER_FLAGS)
