#include "node/doctor/survey/survey.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

/* What the linker, the loader, its tracing and UMF read. Not those that choose the adapter. */
#define COMMON_SUSPECTS "^(LD_PRELOAD|LD_AUDIT|UR_ENABLE_LAYERS|UR_LAYER_.*|XPTI_.*|UMF_.*)$"

/* The GPUs that there are with these variables unset. */
typedef size_t gpu_counter(struct pool *pool, const struct experiment_setup *setup,
			   struct names unset);

static struct probe_options without(struct pool *pool, struct probe_options options,
				    struct names unset)
{
	struct probe_options changed = { .time_limit = options.time_limit };

	names_extend(pool, &changed.environment, options.environment);
	names_extend(pool, &changed.environment, unset);
	return changed;
}

static size_t gpus_of_driver(struct pool *pool, const struct experiment_setup *setup,
			     struct names unset)
{
	return driver_ask(pool, setup->backend, setup->driver, without(pool, setup->options, unset))
		.gpus.count;
}

static size_t gpus_of_adapter(struct pool *pool, const struct experiment_setup *setup,
			      struct names unset)
{
	struct loader_answer answer = loader_ask(pool, setup->backend, setup->loader, setup->umf,
						 without(pool, setup->options, unset));

	return answer.end.failure ? 0 : answer.gpus;
}

/*
 * The fewest of the suspects that must be unset for a GPU to show; none if all are not enough. An
 * image may set dozens of them, so they are ruled out by halves first.
 */
static struct names variables_to_blame(struct pool *pool, const struct experiment_setup *setup,
				       gpu_counter *count, struct names suspects, size_t *gpus)
{
	*gpus = suspects.count ? count(pool, setup, suspects) : 0;
	if (!*gpus)
		return (struct names){ 0 };
	for (size_t group = suspects.count / 2; group; group /= 2) {
		size_t first = 0;

		while (first + group <= suspects.count && group < suspects.count) {
			struct names rest = { 0 };

			for (size_t i = 0; i < suspects.count; i++)
				if (i < first || i >= first + group)
					names_add(pool, &rest, suspects.items[i]);
			if (count(pool, setup, rest))
				suspects = rest;
			else
				first += group;
		}
	}
	return suspects;
}

static struct names visibility_variables(struct pool *pool, const struct backend_driver *driver)
{
	struct names set = { 0 };

	for (const char *const *name = driver->visibility_variables; *name; name++)
		if (getenv(*name))
			names_add(pool, &set, *name);
	return set;
}

/* Never a visibility variable: without it, the adapter would start on the GPUs of other jobs. */
static struct names other_suspects(struct pool *pool, const struct backend_driver *driver)
{
	struct names set = { 0 };

	for (char **entry = environ; *entry; entry++) {
		const char *name = pool_copy(pool, *entry, strcspn(*entry, "="));

		if (!text_matches(name, "^[A-Za-z0-9_]+$"))
			continue;
		if (text_matches(name, COMMON_SUSPECTS) ||
		    text_matches(name, driver->variable_names))
			names_add(pool, &set, name);
	}
	return names_without(pool, set, visibility_variables(pool, driver));
}

static struct experiments find_interference(struct pool *pool, const struct experiment_setup *setup,
					    gpu_counter *count)
{
	struct experiments found = { 0 };

	found.interfering = variables_to_blame(
		pool, setup, count, other_suspects(pool, setup->backend->driver), &found.gpus);
	/* A fault that passed by itself, as when another job ends, is not the variables' doing. */
	if (found.gpus && count(pool, setup, (struct names){ 0 }))
		return (struct experiments){ 0 };
	return found;
}

struct experiments experiment_on_driver(struct pool *pool, const struct experiment_setup *setup,
					bool crashed)
{
	struct experiments found = { 0 };

	if (!crashed)
		found.hiding = variables_to_blame(
			pool, setup, gpus_of_driver,
			visibility_variables(pool, setup->backend->driver), &found.gpus);
	if (!found.gpus)
		found = find_interference(pool, setup, gpus_of_driver);
	if (found.gpus)
		return found;
	FOR_EACH(other, setup->other_drivers) {
		size_t gpus = driver_ask(pool, setup->backend, *other, setup->options).gpus.count;

		if (gpus)
			return (struct experiments){ .working_driver = *other, .gpus = gpus };
	}
	return found;
}

struct experiments experiment_on_adapter(struct pool *pool, const struct experiment_setup *setup)
{
	return find_interference(pool, setup, gpus_of_adapter);
}
