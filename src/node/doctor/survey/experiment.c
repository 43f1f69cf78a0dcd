#include "node/doctor/survey/survey.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

/* Variables of the linker, the loader and UMF, except those that choose the adapter. */
#define COMMON_SUSPECTS "^(LD_PRELOAD|LD_AUDIT|UR_ENABLE_LAYERS|UR_LAYER_.*|XPTI_.*|UMF_.*)$"

/* Counts the GPUs after these changes to the environment, spelt as in struct process. */
typedef size_t gpu_counter(struct pool *pool, const struct experiment_setup *setup,
			   struct names changes);

static size_t gpus_of_driver(struct pool *pool, const struct experiment_setup *setup,
			     struct names changes)
{
	struct probe_options options = probe_options_with(pool, setup->options, changes);

	return probe_is_past_deadline(options)
		       ? 0
		       : driver_ask(pool, setup->backend, setup->driver, options).gpus.count;
}

static size_t gpus_of_adapter(struct pool *pool, const struct experiment_setup *setup,
			      struct names changes)
{
	struct probe_options options = probe_options_with(pool, setup->options, changes);

	return probe_is_past_deadline(options)
		       ? 0
		       : sycl_ask(pool, setup->backend, setup->libsycl, options).working;
}

/*
 * The fewest suspects that must be unset for a GPU to show, and how many GPUs show then. None where
 * unsetting all does not help. An image may set dozens, so they are ruled out by halves first.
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

			size_t shown = count(pool, setup, rest);

			if (shown) {
				suspects = rest;
				*gpus = shown;
			} else {
				first += group;
			}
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

/* A filter may come from a file, so it is overridden with one that lets every GPU through. */
static struct names filter_overrides(struct pool *pool, const struct experiment_setup *setup)
{
	struct names overrides = { 0 };

	if (environment_sycl_setting(pool, NULL, setup->libsycl, DEVICE_SELECTOR).value)
		names_add(pool, &overrides, DEVICE_SELECTOR "=*:*");
	if (environment_sycl_setting(pool, NULL, setup->libsycl, DEVICE_ALLOWLIST).value)
		names_add(pool, &overrides, DEVICE_ALLOWLIST "=DeviceType:gpu");
	return overrides;
}

static struct experiments find_interference(struct pool *pool, const struct experiment_setup *setup,
					    gpu_counter *count, struct names suspects)
{
	struct experiments found = { 0 };

	names_extend(pool, &suspects, other_suspects(pool, driver_of(setup->backend)));

	struct names blamed = variables_to_blame(pool, setup, count, suspects, &found.gpus);

	/* The fault may have cleared by itself, as when another job ends. */
	if (found.gpus && count(pool, setup, (struct names){ 0 }))
		return (struct experiments){ 0 };
	/* If the time ran out, harmless variables may still be among the blamed. */
	if (probe_is_past_deadline(setup->options))
		return (struct experiments){ 0 };
	FOR_EACH(change, blamed) {
		const char *filter = text_capture(pool, *change, "^([^=]*)=");

		names_add(pool, filter ? &found.filters : &found.interfering, filter ?: *change);
	}
	return found;
}

struct experiments experiment_on_driver(struct pool *pool, const struct experiment_setup *setup,
					bool crashed)
{
	struct experiments found = { 0 };

	if (!crashed)
		found.hiding = variables_to_blame(
			pool, setup, gpus_of_driver,
			visibility_variables(pool, driver_of(setup->backend)), &found.gpus);
	if (!found.gpus)
		found = find_interference(pool, setup, gpus_of_driver, (struct names){ 0 });
	if (found.gpus)
		return found;
	FOR_EACH(other, setup->other_drivers) {
		const struct experiment_setup with_other = { setup->backend, setup->options,
							     .driver = *other };
		size_t gpus = gpus_of_driver(pool, &with_other, (struct names){ 0 });

		if (gpus)
			return (struct experiments){ .working_driver = *other, .gpus = gpus };
	}
	return found;
}

struct experiments experiment_on_adapter(struct pool *pool, const struct experiment_setup *setup,
					 bool hung)
{
	return find_interference(pool, setup, gpus_of_adapter,
				 hung ? (struct names){ 0 } : filter_overrides(pool, setup));
}

struct gpus experiment_true_gpus(struct pool *pool, const struct experiment_setup *setup)
{
	const char *name = driver_of(setup->backend)->arch_variable;

	if (!name || !getenv(name) || probe_is_past_deadline(setup->options))
		return (struct gpus){ 0 };

	struct probe_options options =
		probe_options_with(pool, setup->options, (struct names){ &name, 1 });

	return driver_ask(pool, setup->backend, setup->driver, options).gpus;
}
