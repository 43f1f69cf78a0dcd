/*
 * The facts of a machine, gathered without judging them or writing anything. All paths are inside
 * paths (host/sysroot.h), and results live in the pool.
 */
#pragma once

#include "lib/backend/compiler.h"
#include "lib/backend/driver.h"
#include "lib/host/linker.h"
#include "lib/model/backend.h"
#include "lib/oneapi/fit.h"
#include "lib/oneapi/search.h"

/* environment.c */

#define PRELOAD_FILE "/etc/ld.so.preload"

/* What a program's environment tells the linker and the loader. */
struct environment {
	struct linker linker;
	struct names preloads; /* LD_PRELOAD */
	struct names machine_preloads; /* PRELOAD_FILE */
	const char *search_path; /* UR_ADAPTERS_SEARCH_PATH, or NULL */
	const char *force_load; /* UR_ADAPTERS_FORCE_LOAD, or NULL */
};

/* An image, below a `root` other than NULL, has no variables. `library_path` may be NULL. */
struct environment environment_read(struct pool *pool, const char *root, const char *library_path);

/*
 * The same without the runtime that they lead to. The adapters that they name, whose soname is
 * `adapter`, go too unless that is NULL.
 */
struct environment environment_without_runtime(struct pool *pool, const struct environment *ours,
					       const char *adapter);

/* origin.c: who installed an adapter */

/* An installed package of the adapter, known by its provenance record. */
struct adapter_package {
	const char *name;
	const char *release; /* "2025.3" */
	const char *sha256;
	const char *least_driver; /* or NULL */
	const char *command; /* its sync command; NULL with --layout owned */
};

struct adapter_packages LIST_OF(struct adapter_package);

enum origin_kind {
	ORIGIN_FOREIGN,
	ORIGIN_HOOK, /* a package's hook or its sync command copied it */
	ORIGIN_INSTALLER,
	ORIGIN_OWNED, /* a package owns the file */
	ORIGIN_PREFIX /* a tree of its own, from --format tar or the installer's --prefix */
};

/* What is not known is NULL. */
struct origin {
	enum origin_kind kind;
	const char *package;
	const char *release;
	const char *least_driver;
	bool altered; /* it is not the file that the receipt describes */
	bool is_packages_copy; /* an installed package has these very bytes */
};

struct adapter_packages origin_packages(struct pool *pool, const char *system_root,
					const struct backend *backend);

struct origin origin_of(struct pool *pool, const char *system_root, const struct backend *backend,
			struct adapter_packages packages, const char *adapter);

/* For scripts: "hook". For people: "placed by the package NAME". */
const char *origin_name(const struct origin *origin);
const char *origin_words(struct pool *pool, const struct origin *origin);

/* runtime.c: one oneAPI runtime, and the files that a SYCL program would load with it */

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
			       const struct environment *environment,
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

/* driver_search.c: finds a driver's libraries without loading them */

/* All but the kernel's part and the answer. */
struct driver_facts driver_search(struct pool *pool, const struct runtime *runtime);

/* The files of this name in the backend's places, whether the linker looks there or not. */
struct names driver_search_places(struct pool *pool, const struct runtime *runtime,
				  const char *soname);

/* Each file of this name once: those that the linker finds, in its order, then the places'. */
struct names driver_search_all(struct pool *pool, const struct runtime *runtime,
			       const char *soname);

/* experiment.c: where the GPU is missing, tries again with one thing changed */

struct experiment_setup {
	const struct backend *backend;
	struct probe_options options;
	const char *driver; /* the library that was asked */
	struct names other_drivers; /* those of the same name that it hides */
	const char *loader;
	const char *umf; /* as for loader_ask() */
};

/* At most one of the three causes is set. */
struct experiments {
	struct names hiding; /* visibility variables, without which the driver has GPUs */
	struct names interfering; /* other variables, without which all works */
	const char *working_driver; /* one of other_drivers */
	size_t gpus; /* that there are, with the cause taken away */
};

/* For a driver that showed no GPU. `crashed`: it did not even come to an answer. */
struct experiments experiment_on_driver(struct pool *pool, const struct experiment_setup *setup,
					bool crashed);

/* For an adapter that did not start on the driver's GPUs. */
struct experiments experiment_on_adapter(struct pool *pool, const struct experiment_setup *setup);

/* survey.c */

struct candidate {
	const struct backend *backend;
	struct adapter_packages packages;
	struct kernel kernel; /* zero for an image */
	bool has_adapter; /* in some form, sound or not */
	bool has_gpu;
	bool has_driver;
};

struct candidates LIST_OF(struct candidate);

struct survey_request {
	const char *system_root; /* NULL: this machine. An image's environment is not ours. */
	const char *oneapi_root; /* or NULL */
	const char *library_path; /* stands in for LD_LIBRARY_PATH; or NULL */
	const struct backend
		*backend; /* one that has a driver; NULL: the one that this machine is set up for */
	bool live; /* load the driver and the adapter, in children */
	unsigned time_limit;
	const struct manifest *manifest;
};

struct survey {
	struct survey_request request;
	struct environment environment;
	struct names searched; /* the roots in which oneAPI was looked for */
	struct candidates candidates;
	const struct backend *backend; /* all that follows is about this one */
	struct adapter_packages packages;
	struct LIST_OF(struct runtime) runtimes;
	/* The runtime that the answers are about. A blank one, with no title, if there is none. */
	const struct runtime *subject;
	struct driver_facts driver;
	const char *compiler; /* or NULL */
	struct toolkits toolkits;

	/* Zero unless the request is live. */
	struct probe_options probe;
	struct loader_answer loader;
	struct experiments experiments;
};

const struct survey *survey_take(struct pool *pool, const struct survey_request *request);

/* A variable of the surveyed environment, or NULL. */
const char *survey_variable(const struct survey *survey, const char *name);

/* Whether the adapter was loaded, and started on a GPU. */
bool survey_saw_it_work(const struct survey *survey);
