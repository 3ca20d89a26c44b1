$(eval $(call provider,libdaplsoft.so.2,soft,$(call objects,soft/cm soft/iwarp soft/shm),))
