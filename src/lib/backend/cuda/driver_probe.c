/* Asks libcuda what it sees. This runs in a child. */
#include "lib/backend/cuda/driver.h"
#include "lib/base/text.h"

/* From cuda.h. */
enum {
	CU_ATTRIBUTE_COMPUTE_MODE = 20,
	CU_ATTRIBUTE_MAJOR = 75,
	CU_ATTRIBUTE_MINOR = 76,
	CU_MODE_PROHIBITED = 2,
	CU_ERROR_NO_DEVICE = 100
};

static int attribute(const struct probe_child *child, int device, int which)
{
	int value = 0;

	CHILD_CALL(child, "cuDeviceGetAttribute", (int *, int, int), &value, which, device);
	return value;
}

static json_t *describe_gpu(struct pool *pool, const struct probe_child *child, int index)
{
	char name[256] = "";
	int device = 0;

	CHILD_CALL(child, "cuDeviceGet", (int *, int), &device, index);
	CHILD_CALL(child, "cuDeviceGetName", (char *, int, int), name, sizeof(name) - 1, device);

	int major = attribute(child, device, CU_ATTRIBUTE_MAJOR);
	int minor = attribute(child, device, CU_ATTRIBUTE_MINOR);
	int mode = attribute(child, device, CU_ATTRIBUTE_COMPUTE_MODE);

	return json_pack("{so ss si}", "name", json_text(name), "arch",
			 text_format(pool, "sm_%d", major * 10 + minor), "prohibited",
			 mode == CU_MODE_PROHIBITED);
}

void cuda_probe_driver(const struct probe_child *child)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *error_name = NULL;
	int version = 0, count = 0;

	CHILD_CALL(child, "cuDriverGetVersion", (int *), &version);
	if (version)
		child_tell(child, "api_version",
			   json_text(text_format(&pool, "%d.%d", version / 1000,
						 version % 1000 / 10)));

	int error = CHILD_CALL(child, "cuInit", (unsigned), 0);

	if (!error)
		error = CHILD_CALL(child, "cuDeviceGetCount", (int *), &count);
	if (error == CU_ERROR_NO_DEVICE)
		return;
	if (error) {
		child_tell(child, "error", json_integer(error));
		CHILD_CALL(child, "cuGetErrorName", (int, const char **), error, &error_name);
		child_tell(child, "error_name", json_text(error_name));
		return;
	}

	json_t *gpus = json_array();

	for (int i = 0; i < count; i++)
		json_array_append_new(gpus, describe_gpu(&pool, child, i));
	child_tell(child, "gpus", gpus);
}
