$(eval $(call provider,libdaplofa.so.2,openib_cma,$(call objects,openib_common),-lrdmacm -libverbs))
