/* SPDX-License-Identifier: BSD-2-Clause */
/* The table of libdat2's settings. */
#include "dat/conf/settings.h"

#include <stdlib.h>

const struct dat_setting dat_settings[DAT_SETTING_COUNT] = {
	[DAT_SETTING_OVERRIDE] = { "DAT_OVERRIDE", "", "The file to read in place of dat.conf" },
	[DAT_SETTING_LOG_TYPES] = { "DAT_DBG_TYPE", "1",
				    "What libdat2 logs: 1 errors, 4 remarks on dat.conf, "
				    "8 providers, 0x20 opens and closes" },
	[DAT_SETTING_LOG_DESTINATIONS] = { "DAT_DBG_DEST", "1",
					   "Where libdat2 logs: 1 stderr, 2 syslog, 3 both" },
	[DAT_SETTING_OPEN_MPI_ADAPTERS] = { "OMPI_MCA_btl_udapl_if_include", "",
					    "Adapters that libdat.so.1 lists first, with commas "
					    "between" },
};

const char *dat_setting_value(enum dat_setting_id id)
{
	/* dat.conf names libraries to load, so the caller of a set-uid program has no say. */
	const char *value = secure_getenv(dat_settings[id].name);

	return value && *value ? value : dat_settings[id].initial;
}
