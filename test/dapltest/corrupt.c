/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Preloaded into a single-threaded test, inverts one byte in transfers of one length.
 *
 * CORRUPT="LENGTH OFFSET FIRST LAST" picks the posts by their number, from 1, among those of that
 * length. A send or write is spoilt before it leaves, and a read when it has arrived. If
 * CORRUPT_READS is set, only reads count.
 */
#include <dat2/udat.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static uint8_t *pending_byte;
static DAT_EP_HANDLE pending_ep;
static uint64_t pending_cookie;

static uint8_t *chosen_byte(DAT_COUNT count, const DAT_LMR_TRIPLET *segments)
{
	static unsigned long seen;
	static char nothing[] = "";
	char *setting = getenv("CORRUPT") ?: nothing;
	unsigned long length = strtoul(setting, &setting, 10);
	unsigned long offset = strtoul(setting, &setting, 10);
	unsigned long first = strtoul(setting, &setting, 10);
	unsigned long last = strtoul(setting, &setting, 10);
	uint8_t *byte = NULL;
	unsigned long total = 0;

	for (DAT_COUNT i = 0; i < count; total += segments[i++].segment_length)
		if (offset >= total)
			byte = (uint8_t *)(uintptr_t)segments[i].virtual_address + (offset - total);
	return total == length && ++seen >= first && seen <= last ? byte : NULL;
}

static void spoil_source(DAT_COUNT count, const DAT_LMR_TRIPLET *segments)
{
	uint8_t *byte = getenv("CORRUPT_READS") ? NULL : chosen_byte(count, segments);

	if (byte)
		*byte ^= 0xff;
}

static DAT_RETURN spoil_arrival(DAT_RETURN status, const DAT_EVENT *event)
{
	const DAT_DTO_COMPLETION_EVENT_DATA *done = &event->event_data.dto_completion_event_data;

	if (pending_byte && status == DAT_SUCCESS &&
	    event->event_number == DAT_DTO_COMPLETION_EVENT && done->ep_handle == pending_ep &&
	    done->user_cookie.as_64 == pending_cookie) {
		*pending_byte ^= 0xff;
		pending_byte = NULL;
	}
	return status;
}

DAT_RETURN dat_ep_post_send(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			    DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags)
{
	spoil_source(count, segments);
	return REAL(dat_ep_post_send)(ep, count, segments, cookie, flags);
}

DAT_RETURN dat_ep_post_rdma_write(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
				  DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
				  DAT_COMPLETION_FLAGS flags)
{
	spoil_source(count, segments);
	return REAL(dat_ep_post_rdma_write)(ep, count, segments, cookie, remote, flags);
}

DAT_RETURN dat_ep_post_rdma_read(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
				 DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
				 DAT_COMPLETION_FLAGS flags)
{
	uint8_t *byte = chosen_byte(count, segments);

	if (byte) {
		pending_byte = byte;
		pending_ep = ep;
		pending_cookie = cookie.as_64;
	}
	return REAL(dat_ep_post_rdma_read)(ep, count, segments, cookie, remote, flags);
}

DAT_RETURN dat_evd_dequeue(DAT_EVD_HANDLE evd, DAT_EVENT *event)
{
	return spoil_arrival(REAL(dat_evd_dequeue)(evd, event), event);
}

DAT_RETURN dat_evd_wait(DAT_EVD_HANDLE evd, DAT_TIMEOUT timeout, DAT_COUNT threshold,
			DAT_EVENT *event, DAT_COUNT *remaining)
{
	return spoil_arrival(REAL(dat_evd_wait)(evd, timeout, threshold, event, remaining), event);
}
