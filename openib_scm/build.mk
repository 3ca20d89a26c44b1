$(eval $(call provider,libdaploscm.so.2,openib_scm,$(call objects,openib_common),-libverbs))
