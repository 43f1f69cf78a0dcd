/* The device images that icpx links into a program or a library. Results live in the pool. */
#pragma once

#include "node/vendor/driver.h"

struct device_image {
	const char *target; /* the start of its triple: "nvptx64", "amdgcn", "spir64" */
	const struct backend *backend; /* whose GPUs it is for; NULL for other devices */
	bool compressed;
	struct gpu_codes codes; /* only with a backend */
	const char *unread; /* why `codes` is not known, or NULL */
	struct names
		kernels; /* never empty: one name of "" stands for kernels that are not known */
};

struct device_images LIST_OF(struct device_image);

struct device_code {
	struct device_images images; /* those that hold kernels, in the order that libsycl gets */
	struct names lost; /* kernels that the host code names, and that no image holds */
};

/* Safe on any bytes. `name` is only for messages. */
MUST_CHECK bool device_code_read(struct pool *pool, const char *name, struct bytes file,
				 struct device_code *code, struct error *err);

/* "sm_80, sm_90, PTX for sm_80" */
const char *device_code_describe(struct pool *pool, const struct device_image *image);

/* One image for each description. A program may have an image for each of its source files. */
struct device_images device_code_kinds(struct pool *pool, struct device_images images);
