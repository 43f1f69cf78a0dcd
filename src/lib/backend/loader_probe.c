#include "lib/backend/loader_probe.h"

#include <dlfcn.h>
#include <stdint.h>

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

	child_tell(child, "umf_lacks_provider", json_integer(provider && !provider()));
}

void loader_answer_in_child(struct probe_child *child, const struct backend *backend,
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
		child_tell(child, "adapter_loaded", json_integer(1));
		child_tell(child, "gpus", json_integer(count_gpus(child, adapters[i])));
	}
}
