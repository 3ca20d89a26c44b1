/* SPDX-License-Identifier: BSD-2-Clause */
/* Objects that the consumer has freed, but that an abandoned queue pair still uses. */
#include "openib_common/nic.h"

struct verbs_leftover {
	int (*destroy)(void *object);
	void *object;
	struct verbs_leftover *next;
};

void verbs_dispose(struct dapl_nic *nic, int (*destroy)(void *object), void *object)
{
	if (destroy(object) != EBUSY)
		return;

	struct verbs_leftover **end = &nic->leftovers;

	/* In the consumer's order, which has an SRQ before its protection domain. */
	while (*end)
		end = &(*end)->next;
	/* Without memory, the kernel takes it back when the device is closed. */
	*end = malloc(sizeof(**end));
	if (*end)
		**end = (struct verbs_leftover){ .destroy = destroy, .object = object };
}

void verbs_dispose_of_leftovers(struct dapl_nic *nic)
{
	for (struct verbs_leftover **link = &nic->leftovers; *link;) {
		struct verbs_leftover *const leftover = *link;

		if (leftover->destroy(leftover->object) == EBUSY) {
			link = &leftover->next;
		} else {
			*link = leftover->next;
			free(leftover);
		}
	}
}
