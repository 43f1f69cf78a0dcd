/*
 * The facts of a machine, gathered without judging them or writing anything. Paths are spelt as the
 * examined system sees them (host/sysroot.h), and results live in the pool.
 */
#pragma once

#include "lib/model/backend.h"
#include "lib/model/build_record.h"
#include "lib/model/manifest.h"
#include "lib/oneapi/fit.h"
#include "lib/oneapi/search.h"
#include "node/doctor/survey/device_code.h"
#include "node/machine/linker.h"
#include "node/vendor/compiler.h"
#include "node/vendor/driver.h"

struct survey;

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
 * The environment without the runtime on its library path. Unless `adapter` is NULL, the adapters
 * with that soname are left out too.
 */
struct environment environment_without_runtime(struct pool *pool, const struct environment *ours,
					       const char *adapter);

/* A setting of libsycl's, which it reads from the environment, else from a file. */
struct sycl_setting {
	const char *value; /* NULL when it is not set */
	const char *file; /* NULL when it is in the environment */
};

#define DEVICE_SELECTOR "ONEAPI_DEVICE_SELECTOR"
#define DEVICE_ALLOWLIST "SYCL_DEVICE_ALLOWLIST"

struct sycl_setting environment_sycl_setting(struct pool *pool, const char *root,
					     const char *libsycl, const char *name);

/* origin.c: who installed an adapter */

/* An installed package of the adapter, known by its provenance record. */
struct adapter_package {
	const char *name;
	const char *version; /* in full: "2025.3.urpack0.3.0-1"; or NULL */
	const char *release; /* "2025.3" */
	const char *sha256;
	const char *minimum_driver; /* or NULL */
	const char *command; /* the package's sync command; NULL with --layout owned */
};

struct adapter_packages LIST_OF(struct adapter_package);

enum origin_kind {
	ORIGIN_FOREIGN,
	ORIGIN_HOOK, /* a package's hook or its sync command copied it */
	ORIGIN_INSTALLER,
	ORIGIN_OWNED, /* a package owns the file */
	ORIGIN_WHEEL, /* pip installed it */
	ORIGIN_PREFIX /* a tree of its own, from --format tar or the installer's --prefix */
};

/* What is not known is NULL. */
struct origin {
	enum origin_kind kind;
	const char *package;
	const char *version; /* the package's */
	const char *release;
	const char *minimum_driver;
	bool altered; /* it is not the file that the receipt describes */
	bool is_packages_copy; /* an installed package holds the same file */
};

struct adapter_packages origin_packages(struct pool *pool, const char *system_root,
					const struct backend *backend);

/* `content` is what the file at the path `adapter` holds. */
struct origin origin_of(struct pool *pool, const struct survey *survey, const char *adapter,
			struct bytes content);

/* The release whose adapter a prefix of ours holds, or NULL. */
const char *origin_release_in(struct pool *pool, const struct backend *backend, const char *prefix);

/* The name of the adapter's wheel: "oneapi-ur-cuda". */
const char *origin_wheel_name(struct pool *pool, const struct survey *survey);

/* That wheel's .dist-info directory in a Python environment, or NULL. */
const char *origin_wheel(struct pool *pool, const struct survey *survey, const char *prefix);

/* For scripts: "hook". For people: "placed by the package NAME". */
const char *origin_name(const struct origin *origin);
const char *origin_words(struct pool *pool, const struct origin *origin);

/* runtime.c: one oneAPI runtime, and the files that a SYCL program would load with it */

/* What makes programs load a runtime, from the weakest reason to the strongest. */
enum selected_by {
	SELECTED_BY_NOTHING,
	SELECTED_BY_OWN_PREFIX, /* the running program was installed for it */
	SELECTED_BY_VARIABLE, /* CONDA_PREFIX, CMPLR_ROOT or PATH */
	SELECTED_BY_LIBRARY_PATH,
	SELECTED_BY_VENV,
	SELECTED_BY_PROGRAM
};

struct runtime {
	/* The caller of runtime_examine() fills in these. */
	const struct backend *backend;
	struct oneapi oneapi;
	enum selected_by selected_by;
	bool on_library_path;
	bool may_load; /* its libraries may be loaded, in children */
	const char *entry; /* its libsycl, or lone loader, by the path that programs open */
	const struct program *program; /* that loads it, or NULL for any program */
	struct linker linker;

	const char *title; /* "oneAPI 2025.3" */
	struct chain chain;
	struct library libsycl; /* without a path beside a lone loader */
	struct library loader; /* the same as libsycl where the loader is linked into that */
	struct library adapter; /* without a path when there is none */
	const char *loader_signature; /* see oneapi_signature() */
	const char *sycl_signature;
	struct origin origin;
	struct build_record build;
	/* Both are zero, which means FIT_FITS, where there is no adapter to judge. */
	struct adapter_interface interface;
	struct verdict fit;
};

void runtime_examine(struct pool *pool, const struct survey *survey,
		     const struct environment *environment, struct runtime *runtime);

/* Makes a child process find libraries as the runtime's programs do. */
struct probe_options runtime_probe_options(struct pool *pool, const struct survey *survey,
					   const struct runtime *runtime);

/* A list as the loader reads it from a variable. False when it would ignore the variable. */
bool runtime_parse_list(struct pool *pool, const char *text, struct names *list);

/* Whether the runtime's loader cannot use the adapter at all. */
bool runtime_has_misfit(const struct runtime *runtime);

/* Whether its adapter comes from urpack 0.2.0 or earlier, which can give wrong results. */
bool runtime_is_outdated(const struct runtime *runtime);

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

/* Fills in everything except `kernel` and `answer`. */
struct driver_facts driver_search(struct pool *pool, const struct runtime *runtime);

/* The files of this name in the backend's places, whether the linker looks there or not. */
struct names driver_search_places(struct pool *pool, const struct runtime *runtime,
				  const char *soname);

/* Each file of this name: first in the linker's order, then those in the backend's places. */
struct names driver_search_all(struct pool *pool, const struct runtime *runtime,
			       const char *soname);

/* experiment.c: where the GPU is missing, tries again with one thing changed */

struct experiment_setup {
	const struct backend *backend;
	struct probe_options options;
	const char *driver; /* the library that was asked */
	struct names other_drivers; /* other libraries of that name, which it hides */
	const char *libsycl;
};

/* Only the first two can be set together. */
struct experiments {
	struct names filters; /* libsycl's settings, without which all works */
	struct names interfering; /* other variables, without which all works */
	struct names hiding; /* visibility variables, without which the driver has GPUs */
	const char *working_driver; /* one of other_drivers */
	size_t gpus; /* how many there are once the cause is removed */
};

/* For a driver that showed no GPU. `crashed` means that it gave no answer at all. */
struct experiments experiment_on_driver(struct pool *pool, const struct experiment_setup *setup,
					bool crashed);

/* For a libsycl that could use none of the driver's GPUs. `hung`: it gave no answer in time. */
struct experiments experiment_on_adapter(struct pool *pool, const struct experiment_setup *setup,
					 bool hung);

/* The GPUs as the driver lists them without its `arch_variable`; none if that is not set. */
struct gpus experiment_true_gpus(struct pool *pool, const struct experiment_setup *setup);

/* program_files.c: the PROGRAM of the command line */

struct program_file {
	const char *path;
	struct device_code code;
};

struct program {
	const char *path; /* of a file or a directory */
	struct names entries; /* that file, or those in the directory that need libsycl */
	struct names own_libraries; /* every library in the directory */
	struct chain chain; /* the entries and the libraries that they need */
	const struct library *libsycl; /* in the chain, found or not; NULL when it needs none */
	struct LIST_OF(struct program_file) files; /* those of the chain that have kernels */
};

/* Reads files, and runs none. `name` is a path, or a command on PATH. */
MUST_CHECK bool program_read(struct pool *pool, const struct linker *linker, const char *name,
			     struct program *program, struct error *err);

/* Adds the program's files to a chain. */
void program_load(struct pool *pool, const struct program *program, const struct linker *linker,
		  struct chain *chain);

/* discovery.c: which runtimes there are, and which of them the answers are about */

/* Sets the survey's `own_prefix` and `searched`. */
struct oneapis discovery_search(struct pool *pool, struct survey *survey);

/* Sets the survey's `runtimes`, `subject` and `loadable`. */
void discovery_examine(struct pool *pool, struct survey *survey, struct oneapis found);

/* survey.c */

struct candidate {
	const struct backend *backend;
	struct adapter_packages packages;
	struct kernel kernel; /* zero for an image */
	bool has_adapter; /* in some form, working or not */
	bool has_gpu;
	bool has_driver;
};

struct candidates LIST_OF(struct candidate);

struct survey_request {
	const char *system_root; /* NULL: this machine. An image's environment is not ours. */
	const char *oneapi_root; /* or NULL */
	const char *library_path; /* stands in for LD_LIBRARY_PATH; or NULL */
	const struct backend *backend; /* one with a driver; NULL: as the machine is set up */
	bool live; /* load the driver and the adapter, in children */
	unsigned time_limit; /* of each child */
	time_t deadline; /* as in struct probe_options */
	unsigned expected_gpus; /* 0: any number */
	const struct program *program; /* or NULL */
	const struct manifest *manifest;
};

struct survey {
	struct survey_request request;
	struct environment environment;
	/* The prefix of the running program, where that holds an adapter or names its oneAPI. */
	struct {
		const char *path;
		const char *oneapi_root; /* or NULL */
	} own_prefix;
	struct names searched; /* the roots in which oneAPI was looked for */
	struct candidates candidates;
	const struct backend *backend; /* the fields below are about this backend */
	struct adapter_packages packages;
	struct LIST_OF(struct runtime) runtimes;
	/* The runtime that the answers are about. A blank one, with no title, if there is none. */
	const struct runtime *subject;
	/* What child processes load: the subject, unless only the PROGRAM leads to it. */
	const struct runtime *loadable;
	struct driver_facts driver;
	const char *compiler; /* or NULL */
	struct toolkits toolkits;

	/* Zero unless the request is live. */
	struct probe_options probe;
	struct sycl_answer sycl;
	struct experiments experiments;
	struct gpus true_gpus; /* see experiment_true_gpus() */
	bool out_of_time; /* the deadline came before libsycl was asked */
};

const struct survey *survey_take(struct pool *pool, const struct survey_request *request);

/* A variable of the surveyed environment, or NULL. */
const char *survey_variable(const struct survey *survey, const char *name);

/* Whether libsycl made a queue on a GPU. */
bool survey_saw_it_work(const struct survey *survey);
