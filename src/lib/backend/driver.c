#include "lib/backend/driver.h"

struct probe_options driver_probe_options(struct pool *pool, const struct backend *backend,
					  struct probe_options options)
{
	struct probe_options quiet = { .time_limit = options.time_limit };

	names_extend(pool, &quiet.environment, options.environment);
	for (const char *const *setting = backend->driver->quiet_environment; *setting; setting++)
		names_add(pool, &quiet.environment, *setting);
	return quiet;
}

struct driver_answer driver_ask(struct pool *pool, const struct backend *backend,
				const char *library, struct probe_options options)
{
	struct driver_answer answer = { 0 };
	struct names words = { 0 };
	size_t index;
	json_t *gpu;

	if (!backend->driver)
		return answer;
	names_add_all(pool, &words, "driver", backend->name, library, NULL);

	json_t *facts = probe_ask(pool, driver_probe_options(pool, backend, options), words, NULL,
				  &answer.end);
	json_t *gpus = json_object_get(facts, "gpus");

	answer.loaded = probe_number(facts, "loaded");
	answer.load_error = json_get_text(facts, "load_error");
	answer.api_version = json_get_text(facts, "api_version");
	answer.error = probe_number(facts, "error");
	answer.error_name = json_get_text(facts, "error_name");
	json_array_foreach(gpus, index, gpu)
		LIST_ADD(pool, answer.gpus,
			 { json_get_text(gpu, "name"), json_get_text(gpu, "arch"),
			   probe_number(gpu, "prohibited") });
	return answer;
}
