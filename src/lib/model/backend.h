/* The adapters that urpack can package. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

struct backend {
	const char *name; /* as in --backend, package names and libur_adapter_NAME.so */
	const char *title; /* "CUDA" */
	const char *vendor; /* as the catalogue spells it: "nvidia" */
	const char *devices; /* "NVIDIA GPUs" */
	/* Sonames, up to ".so", that come with the driver. A package never requires them. */
	const char *driver_libraries[4];
	const char *driver_symbols; /* matches the names of the driver's functions */
	bool uses_umf; /* its adapter links UMF */
	bool has_gpus; /* it serves one vendor's GPUs, whose driver doctor can examine */
	const char
		*linked_in_from; /* the first release whose libsycl holds this adapter, or NULL */
};

/* backend_table.c defines these. */
extern const struct backend cuda_backend, hip_backend, opencl_backend;
extern const struct backend_list {
	const struct backend *const *items;
	size_t count;
} backends;
extern const struct backend *const default_backend;
extern const char backend_names[]; /* each name after a "|" */

/* Blind to case. */
MUST_CHECK bool backend_find(const char *name, const struct backend **backend, struct error *err);

/* "libur_adapter_cuda.so.0": the one name that the loader opens. */
const char *backend_soname(struct pool *pool, const struct backend *backend);

bool backend_is_driver_library(const struct backend *backend, const char *soname);

/* Whether that release's libsycl holds the adapter itself, and so never opens a file of it. */
bool backend_is_linked_in(const struct backend *backend, const char *release);

/* The same as an error, for an item that is about to be built or packaged. */
MUST_CHECK bool backend_check_release(const struct backend *backend, const char *release,
				      struct error *err);
