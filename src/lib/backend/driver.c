/* Asks a driver or a runtime in a child. No other code loads a driver or an adapter. */
#include <dlfcn.h>
#include <stdint.h>

#include "lib/backend/driver.h"
#include "lib/base/text.h"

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

/* From ur_api.h. */
enum {
	UR_ADAPTER_INFO_BACKEND = 0,
	UR_DEVICE_TYPE_GPU = 3
};

enum {
	HANDLE_LIMIT = 64
};

struct loader_answer loader_ask(struct pool *pool, const struct backend *backend,
				const char *loader, const char *umf, struct probe_options options)
{
	struct loader_answer answer = { 0 };
	struct names words = { 0 };

	names_add_all(pool, &words, "loader", backend->name, loader, umf, NULL);
	options = driver_probe_options(pool, backend, options);
	names_add(pool, &options.environment, "UR_LOG_LOADER=level:info;flush:info;output:stderr");

	json_t *facts = probe_ask(pool, options, words, backend_soname(pool, backend), &answer.end);

	answer.load_error = json_get_text(facts, "load_error");
	answer.adapter_loaded = probe_number(facts, "adapter_loaded");
	answer.gpus = (unsigned)probe_number(facts, "gpus");
	answer.umf_lacks_provider = probe_number(facts, "umf_lacks_provider");
	return answer;
}

static uint32_t count_gpus(const struct probe_child *child, void *adapter)
{
	void *platforms[HANDLE_LIMIT] = { 0 };
	uint32_t count = 0, total = 0;
	int error;

	/* Up to oneAPI 2025.2, whose loader has the table Global, it took a list of adapters. */
	if (child_has(child, "urGetGlobalProcAddrTable"))
		error = CHILD_CALL(child, "urPlatformGet",
				   (void **, uint32_t, uint32_t, void **, uint32_t *), &adapter, 1,
				   HANDLE_LIMIT, platforms, &count);
	else
		error = CHILD_CALL(child, "urPlatformGet", (void *, uint32_t, void **, uint32_t *),
				   adapter, HANDLE_LIMIT, platforms, &count);
	if (error) {
		fprintf(stderr, "urPlatformGet gave error %d\n", error);
		return 0;
	}
	for (uint32_t i = 0; i < count && i < HANDLE_LIMIT; i++) {
		uint32_t gpus = 0;

		CHILD_CALL(child, "urDeviceGet", (void *, int, uint32_t, void **, uint32_t *),
			   platforms[i], UR_DEVICE_TYPE_GPU, 0, NULL, &gpus);
		total += gpus;
	}
	return total;
}

/* A UMF without the provider exports its functions all the same. */
static void ask_umf(const struct probe_child *child, const char *soname, const char *function)
{
	void *umf = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
	const void *(*provider)(void) = umf ? dlsym(umf, function) : NULL;

	child_report(child, "umf_lacks_provider", json_integer(provider && !provider()));
}

static void loader_answer_in_child(struct probe_child *child, const struct backend *backend,
				   const char *loader, const char *umf)
{
	void *adapters[HANDLE_LIMIT] = { 0 };
	uint32_t count = 0;

	child_load(child, (const char *[]){ loader, NULL });
	CHILD_CALL(child, "urLoaderInit", (uint32_t, void *), 0, NULL);
	if (umf && backend->driver->umf_provider)
		ask_umf(child, umf, backend->driver->umf_provider);
	CHILD_CALL(child, "urAdapterGet", (uint32_t, void **, uint32_t *), HANDLE_LIMIT, adapters,
		   &count);
	for (uint32_t i = 0; i < count && i < HANDLE_LIMIT; i++) {
		int kind = 0;

		CHILD_CALL(child, "urAdapterGetInfo", (void *, int, size_t, void *, size_t *),
			   adapters[i], UR_ADAPTER_INFO_BACKEND, sizeof(kind), &kind, NULL);
		if (kind != backend->driver->ur_backend)
			continue;
		child_report(child, "adapter_loaded", json_integer(1));
		child_report(child, "gpus", json_integer(count_gpus(child, adapters[i])));
	}
}

static void answer_for_driver(struct probe_child *child, const struct backend_driver *driver,
			      const char *library)
{
	const char *const named[] = { library, NULL };

	child_load(child, library ? named : driver->sonames);
	child_report(child, "loaded", json_integer(1));
	driver->probe(child);
}

void probe_main(char **words)
{
	struct probe_child child = child_start();
	const struct backend *backend;
	struct error unknown;

	if (!words[0] || !words[1] || !backend_find(words[1], &backend, &unknown) ||
	    !backend->driver)
		_exit(1);
	if (text_equal(words[0], "driver"))
		answer_for_driver(&child, backend->driver, words[2]);
	else if (text_equal(words[0], "loader") && words[2])
		loader_answer_in_child(&child, backend, words[2], words[3]);
	child_finish(&child);
}
