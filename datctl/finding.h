/* SPDX-License-Identifier: BSD-2-Clause */
/* A fault as a JSON object: its "cause", "reason" and "remedy". */
#ifndef DATCTL_FINDING_H
#define DATCTL_FINDING_H

#include "common/fault.h"
#include "datctl/text.h"

void set_fault(json_t *object, const struct dat_fault *fault);

/* Appends one with a "severity": error, warning or note. The array keeps the reference. */
json_t *add_finding(json_t *findings, const char *severity, const struct dat_fault *fault);
bool has_errors(const json_t *findings);

/* Sets "file" and "line". Either may be missing, as NULL or 0. */
void set_place(json_t *object, const char *file, unsigned int line);

/* Sets "source" for a table: file and line, or "host". */
void set_source(json_t *object);

/* Adds to the remedy the command that opens the object's file at its line. */
void advise_edit(json_t *object);

void print_finding(const json_t *finding);
void print_findings(const json_t *findings);

#endif
