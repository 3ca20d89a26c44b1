# Not a library: each user links its own copy, because our providers also run under OFED DAPL's
# libdat2.
COMMON_OBJECTS := $(call objects,common)

$(addprefix $(BUILD)/lib/,libdaplofa.so.2 libdaploscm.so.2 libdaploucm.so.2): $(COMMON_OBJECTS)
