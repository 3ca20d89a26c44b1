/* SPDX-License-Identifier: BSD-2-Clause */
/* What list, info and check start from: dat.conf as libdat2 reads it, and the network. */
#ifndef DATCTL_SURVEY_H
#define DATCTL_SURVEY_H

#include "dat/conf/conf.h"
#include "datctl/network.h"

struct survey {
	struct dat_conf conf;
	const char *path; /* null if the host's adapters stand in for the file */
	json_t *findings; /* the parser's */
	struct network network;
	bool verbose; /* libraries may print */
};

void survey_take(struct survey *survey, bool verbose);
void survey_free(struct survey *survey);

/* A new object with the entry's "name", "api", "provider", "parameters", "file" and "line". */
json_t *survey_describe(const struct dat_conf_entry *entry);

/* The same for the entry that dat_ia_open(name) would take or stumble on, if there is any. */
json_t *survey_describe_name(const struct survey *survey, const DAT_PROVIDER_INFO *request);

/* What dat_ia_open() asks for. The name is shorter than DAT_NAME_MAX_LENGTH. */
DAT_PROVIDER_INFO usual_request(const char *name);

/* The same, or DAT 1.2's request if the name has only such an entry. */
DAT_PROVIDER_INFO survey_request(const struct survey *survey, const char *name);

#endif
