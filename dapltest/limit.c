/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates objects of one kind until the adapter refuses, counts them and frees them. */
#include "dapltest/limit.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "dapltest/names.h"
#include "dapltest/process.h"
#include "dapltest/report.h"
#include "dapltest/values.h"
#include "dapltest/workbench.h"

/* In the order of kinds[]. */
#define KIND_NAMES \
	"limit_ia|limit_pz|limit_cno|limit_evd|limit_ep|limit_rsp|limit_psp|limit_lmr|" \
	"limit_rpost|limit_size_lmr"

struct object {
	DAT_HANDLE handle;
	DAT_EP_HANDLE reserved;
};

struct trial {
	const struct options *options;
	struct workbench *benches; /* -w of them */
	struct session *outcome;
	DAT_RETURN refusal; /* what ended the trial, unless a ceiling did */
};

struct kind {
	const char *name;
	const char *counted;
	uint64_t (*run)(struct trial *trial, const struct kind *kind);
	DAT_RETURN (*create)(struct workbench *bench, struct object *object);
	DAT_RETURN (*destroy)(DAT_HANDLE handle);
};

static DAT_RETURN create_ia(struct workbench *bench, struct object *object)
{
	struct adapter adapter;
	DAT_RETURN status = adapter_try(&adapter, bench->adapter.name);

	object->handle = adapter.ia;
	return status;
}

static DAT_RETURN close_ia(DAT_HANDLE ia)
{
	return dat_ia_close(ia, DAT_CLOSE_GRACEFUL_FLAG);
}

static DAT_RETURN create_pz(struct workbench *bench, struct object *object)
{
	return dat_pz_create(bench->adapter.ia, &object->handle);
}

static DAT_RETURN create_cno(struct workbench *bench, struct object *object)
{
	return dat_cno_create(bench->adapter.ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &object->handle);
}

static DAT_RETURN create_evd(struct workbench *bench, struct object *object)
{
	return dat_evd_create(bench->adapter.ia, WORKBENCH_EVENTS, DAT_HANDLE_NULL,
			      DAT_EVD_DTO_FLAG, &object->handle);
}

static DAT_RETURN create_ep(struct workbench *bench, struct object *object)
{
	return workbench_create_ep(bench, bench->session.pz, &object->handle);
}

static DAT_RETURN create_psp(struct workbench *bench, struct object *object)
{
	return workbench_listen(bench, DAT_HANDLE_NULL, &object->handle);
}

static DAT_RETURN create_rsp(struct workbench *bench, struct object *object)
{
	DAT_RETURN status = workbench_create_ep(bench, bench->session.pz, &object->reserved);

	if (status != DAT_SUCCESS)
		return status;
	status = workbench_listen(bench, object->reserved, &object->handle);
	if (status != DAT_SUCCESS)
		dat_ep_free(object->reserved);
	return status;
}

static DAT_RETURN create_lmr(struct workbench *bench, struct object *object)
{
	struct buffer again = bench->buffer;
	DAT_RETURN status = buffer_register(&again, bench->adapter.ia, bench->session.pz);

	object->handle = again.lmr;
	return status;
}

static uint64_t count_objects(struct trial *trial, const struct kind *kind)
{
	uint32_t ceiling = trial->options->ceiling;
	struct object *objects = session_allocate(trial->outcome, ceiling, sizeof(*objects));
	DAT_CONN_QUAL port = FIRST_LOCAL_PORT;
	uint32_t count = 0;

	while (objects && count < ceiling && session_running(trial->outcome)) {
		struct workbench *bench =
			&trial->benches[count % trial->options->command.endpoints];

		bench->next_port = port;
		trial->refusal = kind->create(bench, &objects[count]);
		if (trial->refusal != DAT_SUCCESS)
			break;
		port = bench->next_port;
		progress_set(++count);
	}

	for (uint32_t i = count; i--;) {
		session_check(trial->outcome, "freeing", kind->destroy(objects[i].handle));
		if (objects[i].reserved)
			session_check(trial->outcome, "dat_ep_free",
				      dat_ep_free(objects[i].reserved));
	}
	free(objects);
	return count;
}

/* The fewest that any bench's default endpoint takes. */
static uint64_t count_receives(struct trial *trial, const struct kind *kind)
{
	uint32_t fewest = trial->options->ceiling;

	for (uint32_t i = 0; i < trial->options->command.endpoints; i++) {
		struct workbench *bench = &trial->benches[i];
		struct transfer receive = transfer_message(&bench->buffer, 0, WORKBENCH_BYTES);
		struct object ep = { 0 };

		if (!session_check(trial->outcome, "dat_ep_create", kind->create(bench, &ep)))
			return 0;
		for (uint32_t count = 0; count < fewest; count++) {
			DAT_DTO_COOKIE cookie = { .as_64 = count };
			DAT_RETURN status = dat_ep_post_recv(ep.handle, 1, receive.local, cookie,
							     DAT_COMPLETION_DEFAULT_FLAG);

			if (status != DAT_SUCCESS) {
				trial->refusal = status;
				fewest = count;
			}
		}
		session_check(trial->outcome, "dat_ep_free", kind->destroy(ep.handle));
	}
	return fewest;
}

/* Registering pins memory, so this stops short of what would starve the machine. */
static uint64_t find_largest_lmr(struct trial *trial, const struct kind *kind)
{
	uint64_t spare = (uint64_t)sysconf(_SC_AVPHYS_PAGES) * (uint64_t)getpagesize() / 2;
	const struct workbench *bench = trial->benches;
	uint32_t tries = trial->options->ceiling;
	uint64_t largest = 0;

	for (uint64_t size = WORKBENCH_BYTES;
	     size <= MIN(spare, UINT32_MAX) && tries-- && session_running(trial->outcome);
	     size *= 2) {
		struct buffer buffer = { .size = size };

		buffer.bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				    -1, 0);
		if (buffer.bytes == MAP_FAILED)
			break;
		trial->refusal = buffer_register(&buffer, bench->adapter.ia, bench->session.pz);
		if (trial->refusal == DAT_SUCCESS)
			session_check(trial->outcome, "dat_lmr_free", kind->destroy(buffer.lmr));
		munmap(buffer.bytes, size);
		if (trial->refusal != DAT_SUCCESS)
			break;
		largest = size;
	}
	return largest;
}

static const struct kind kinds[] = {
	{ "limit_ia", "IAs opened", count_objects, create_ia, close_ia },
	{ "limit_pz", "PZs created", count_objects, create_pz, dat_pz_free },
	{ "limit_cno", "CNOs created", count_objects, create_cno, dat_cno_free },
	{ "limit_evd", "EVDs created", count_objects, create_evd, dat_evd_free },
	{ "limit_ep", "EPs created", count_objects, create_ep, dat_ep_free },
	{ "limit_rsp", "RSPs created", count_objects, create_rsp, dat_rsp_free },
	{ "limit_psp", "PSPs created", count_objects, create_psp, dat_psp_free },
	{ "limit_lmr", "LMRs created", count_objects, create_lmr, dat_lmr_free },
	{ "limit_rpost", "recv buffers posted per EP", count_receives, create_ep, dat_ep_free },
	{ "limit_size_lmr", NULL, find_largest_lmr, NULL, dat_lmr_free },
};

/* A refusal is the expected end. It is a failure to get none, or not to be able to free one. */
static bool run_trial(const struct options *options, struct workbench *benches,
		      const struct kind *kind)
{
	struct session outcome = { 0 };
	struct trial trial = { .options = options, .benches = benches, .outcome = &outcome };
	bool refused;
	uint64_t count;

	say("Limitation Test                      %s", kind->name);
	progress_begin(kind->name, options->ceiling);
	count = kind->run(&trial, kind);
	progress_end();
	refused = trial.refusal != DAT_SUCCESS;

	if (kind->counted)
		say("LimitTest: %s: %llu", kind->counted, (unsigned long long)count);
	else
		say("LimitTest: Largest LMR was 0x%llx bytes", (unsigned long long)count);
	if (refused)
		say("LimitTest: the next was refused with %s", return_name(trial.refusal).text);
	report_append("limits",
		      json_pack("{sssIss?}", "name", kind->name, "reached", (json_int_t)count,
				"refusal", refused ? return_name(trial.refusal).text : NULL));

	if (!count)
		session_fail(&outcome, "the adapter gave none");
	return !outcome.failed || test_error("%s: %s", kind->name, outcome.failure);
}

static bool select_kinds(const struct options *options, unsigned int *selected, char *reason)
{
	*selected = options->operand_count ? 0 : ~0U;
	for (int i = 0; i < options->operand_count; i++) {
		uint32_t index;

		if (!parse_word("a limit", options->operands[i], KIND_NAMES, &index, reason))
			return false;
		*selected |= 1U << index;
	}
	return true;
}

bool limit_check(const struct options *options, char reason[REASON_SIZE])
{
	unsigned int selected;

	return select_kinds(options, &selected, reason);
}

static bool run_trials(const struct options *options, struct workbench *benches)
{
	char reason[REASON_SIZE];
	unsigned int selected;
	bool passed = select_kinds(options, &selected, reason);

	for (size_t i = 0; i < ARRAY_SIZE(kinds) && (passed || !process_stop_signal()); i++)
		if (selected & 1U << i)
			passed = run_trial(options, benches, &kinds[i]) && passed;
	return passed;
}

bool limit_main(const struct options *options)
{
	uint32_t width = options->command.endpoints;
	struct workbench *benches;
	struct adapter adapter;
	uint32_t opened = 0;
	bool passed;

	if (!adapter_open(&adapter, options->command.adapter_name))
		return false;
	adapter_close(&adapter);
	benches = calloc(width, sizeof(*benches));
	if (!benches)
		return test_error("out of memory");

	do
		passed = workbench_open(&benches[opened++], adapter.name, options->timeout_ns);
	while (passed && opened < width);
	passed = passed && run_trials(options, benches);

	while (opened--) {
		workbench_close(&benches[opened]);
		if (benches[opened].session.failed)
			passed = test_error("object set %u: %s", opened,
					    benches[opened].session.failure);
	}
	free(benches);
	return passed;
}
