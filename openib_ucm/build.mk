$(eval $(call provider,libdaploucm.so.2,openib_ucm,$(call objects,openib_common),-libverbs))
