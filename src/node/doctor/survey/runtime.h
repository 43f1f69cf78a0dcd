/*
 * One oneAPI runtime, and the files that a SYCL program would load with it. All paths are inside
 * paths (host/sysroot.h).
 */
#pragma once

#include "lib/backend/driver.h"
#include "lib/oneapi/fit.h"
#include "lib/oneapi/search.h"
#include "node/doctor/survey/origin.h"
#include "node/doctor/survey/surroundings.h"

struct runtime {
	const struct backend *backend;
	struct oneapi oneapi;
	const char *title; /* "oneAPI 2025.3" */
	bool active; /* the environment leads to it; else it is seen as after setvars.sh */
	struct linker linker;
	struct chain chain;
	struct library loader;
	struct library adapter; /* without a path when there is none */
	const char *loader_signature; /* see oneapi_signature() */
	const char *sycl_signature;
	struct origin origin;

	/* From runtime_judge_fit(); zero, and so FIT_FITS, where there is no adapter to judge. */
	struct adapter_interface interface;
	struct verdict fit;
};

/* `entry` is the loader as the environment finds it; NULL when it finds another, or none. */
struct runtime runtime_examine(struct pool *pool, const struct backend *backend,
			       const struct oneapi *oneapi, const char *entry,
			       const struct surroundings *surroundings,
			       struct adapter_packages packages);

/* A list as the loader reads it from a variable. False when it would ignore the variable. */
bool runtime_parse_list(struct pool *pool, const char *text, struct names *list);

/* With `may_load`, a child loads the loader to measure its slots. */
void runtime_judge_fit(struct pool *pool, struct runtime *runtime, const struct manifest *manifest,
		       bool may_load);

/* Whether its adapter is of no use with its loader. */
bool runtime_has_misfit(const struct runtime *runtime);

/* The manifest's entry for its release, or NULL. */
const struct release *runtime_release(const struct runtime *runtime,
				      const struct manifest *manifest);

/* The soname of the UMF that its adapter asks for, or NULL. */
const char *runtime_umf_name(const struct runtime *runtime);

/* That UMF; NULL also when it is missing or damaged. */
const struct library *runtime_umf(const struct runtime *runtime);

/* Where its programs would find a library, or NULL. */
const char *runtime_find(struct pool *pool, const struct runtime *runtime, const char *name);
