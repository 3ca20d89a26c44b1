/* SPDX-License-Identifier: BSD-2-Clause */
/* Every environment variable that libdat2 reads. */
#ifndef DAT_CONF_SETTINGS_H
#define DAT_CONF_SETTINGS_H

enum dat_setting_id {
	DAT_SETTING_OVERRIDE,
	DAT_SETTING_LOG_TYPES,
	DAT_SETTING_LOG_DESTINATIONS,
	DAT_SETTING_OPEN_MPI_ADAPTERS,
	DAT_SETTING_COUNT,
};

struct dat_setting {
	const char *name;
	const char *initial;
	const char *help;
};

extern const struct dat_setting dat_settings[DAT_SETTING_COUNT];

/* The variable's value, or its default if it is empty or unset. */
const char *dat_setting_value(enum dat_setting_id id);

#endif
