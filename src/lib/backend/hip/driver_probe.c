#include "lib/backend/hip/driver_probe.h"

#include <string.h>

#include "lib/base/text.h"

/* From hip_runtime_api.h and hip_version.h. */
enum {
	HIP_ERROR_NO_DEVICE = 100,
	HIP_ERROR_INVALID_DEVICE = 101,
	HIP_MAJOR_UNIT = 10000000,
	HIP_MINOR_UNIT = 100000
};

/*
 * hipDeviceProp_t is laid out differently in ROCm 5 and 6. In both it starts with the name, and the
 * only later text that starts with "gfx" is gcnArchName, such as "gfx90a:sramecc+:xnack-".
 */
struct properties {
	_Alignas(size_t) char name[256];
	char rest[8192];
};

static json_t *describe_gpu(struct pool *pool, const struct probe_child *child, int index)
{
	static const char since_rocm_6[] = "hipGetDevicePropertiesR0600";
	struct properties properties = { 0 };

	CHILD_CALL(child, child_has(child, since_rocm_6) ? since_rocm_6 : "hipGetDeviceProperties",
		   (struct properties *, int), &properties, index);

	const char *target = memmem(properties.rest, sizeof(properties.rest), "gfx", strlen("gfx"));
	const char *arch = target ? text_capture(pool, target, "^(gfx[0-9a-f]+)") : NULL;

	return json_pack("{so ss}", "name",
			 json_text(pool_copy(pool, properties.name, sizeof(properties.name))),
			 "arch", arch ?: "unknown");
}

void hip_probe_driver(const struct probe_child *child)
{
	AUTO_POOL struct pool pool = { 0 };
	int version = 0, count = 0;
	int error = CHILD_CALL(child, "hipInit", (unsigned), 0);

	if (!error)
		error = CHILD_CALL(child, "hipGetDeviceCount", (int *), &count);
	CHILD_CALL(child, "hipRuntimeGetVersion", (int *), &version);
	if (version)
		child_tell(child, "api_version",
			   json_text(text_format(&pool, "%d.%d", version / HIP_MAJOR_UNIT,
						 version % HIP_MAJOR_UNIT / HIP_MINOR_UNIT)));
	/* With no GPU, hipInit() gives the second in ROCm 5. */
	if (error == HIP_ERROR_NO_DEVICE || error == HIP_ERROR_INVALID_DEVICE)
		return;
	if (error) {
		child_tell(child, "error", json_integer(error));

		const char *(*name_of)(int) = child_enter(child, "hipGetErrorName");

		child_tell(child, "error_name", json_text(name_of(error)));
		return;
	}

	json_t *gpus = json_array();

	for (int i = 0; i < count; i++)
		json_array_append_new(gpus, describe_gpu(&pool, child, i));
	child_tell(child, "gpus", gpus);
}
