/*
 * All that doctor knows of one vendor's driver: its names, its probe, its own checks and its fixes.
 * "The driver" is the library that the adapter calls, and all below it. Results live in the pool.
 */
#pragma once

#include "lib/host/kernel.h"
#include "lib/host/linker.h"
#include "lib/host/probe.h"
#include "lib/model/finding.h"

struct gpu {
	const char *name;
	const char *arch; /* as the compiler spells it: "sm_90", "gfx90a" */
	bool prohibited; /* its mode allows no program */
};

struct gpus LIST_OF(struct gpu);

struct driver_answer {
	struct probe_end end;
	bool loaded;
	const char *load_error;
	const char *api_version; /* the newest that it runs: "13.0"; or NULL */
	int error; /* why it did not start, in its own code; 0 also when it only has no GPU */
	const char *error_name; /* or NULL */
	struct gpus gpus;
};

/* A machine's driver as doctor found it. Paths are inside paths (host/sysroot.h). */
struct driver_facts {
	const char *soname; /* the one that the adapter asks for, or else would */
	const char *library; /* NULL when the linker finds none */
	const char *version; /* "580.95.05", where the library's file name tells; or NULL */
	struct kernel kernel; /* zero for an image */
	struct driver_answer answer; /* zero where nothing was loaded */
};

/* What a backend's own checks get. */
struct driver_exam {
	struct pool *pool;
	const char *check; /* the name of the one that is running */
	struct findings *findings;
	const char *root; /* NULL for this machine */
	const struct driver_facts *driver;
	const struct linker *shell; /* the library path as the user has it, for host/advice.h */
	const struct linker *linker; /* the same as a SYCL program has it */
	const struct chain *chain; /* what that program loads */
	const struct library *umf; /* the adapter's; NULL when it has none that loads */
	bool guarded; /* the adapter carries the guard */
};

/* These serve doctor's own struct exam too. */
#define exam_add(exam, severity, remedy, ...)                                                      \
	findings_add((exam)->pool, (exam)->findings, severity, (exam)->check, remedy, __VA_ARGS__)
#define exam_fail(exam, ...) exam_add(exam, SEVERITY_FAILURE, __VA_ARGS__)
#define exam_warn(exam, ...) exam_add(exam, SEVERITY_WARNING, __VA_ARGS__)
#define exam_note(exam, ...) exam_add(exam, SEVERITY_NOTE, __VA_ARGS__)

/* It says why loading would fail, so it is not run where the adapter did start. */
struct driver_check {
	const char *name; /* NULL ends a list */
	void (*run)(const struct driver_exam *exam);
};

/* Every list of strings ends with NULL. */
struct backend_driver {
	const char *gpu_vendor; /* "NVIDIA" */
	const char *title; /* "the driver", "ROCm" */
	const char *api_words; /* stands before api_version in the report */
	int ur_backend; /* its ur_backend_t */

	/* Of the library that is named first in the backend's row, newest first. */
	const char *const *sonames;
	/* Patterns from /, for the directories that have it but that the linker may not know. */
	const char *const *places;
	const char *home_variable; /* names a directory whose lib is such a place; or NULL */
	struct kernel_query kernel;

	const char *const *visibility_variables; /* each can hide GPUs */
	const char *variable_names; /* matches the others that the driver reads */
	const char *const *local_memory_variables; /* the adapter takes the first that is set */
	const char *const *quiet_environment; /* keeps the driver from writing files */

	/* Where the adapter's memory comes from UMF: the provider, and the name that it opens. */
	const char *umf_provider;
	const char *umf_opens;

	struct {
		const char *install; /* there is no driver */
		const char *pass_in; /* the module is loaded, but a container was given nothing */
		const char *complete; /* one of its libraries is missing */
		const char *reinstall;
		const char *update; /* " to at least VERSION" may follow */
		const char *build_older; /* the other way to the same end */
		const char *inspect; /* a command that shows the state of the GPUs */
		const char *list; /* a command that lists them */
		const char *why_unlisted; /* why the driver may show none of those on the bus */
	} advice;

	/*
	 * Runs in the child, with the library loaded, and tells the fields of struct driver_answer:
	 * api_version, error, error_name, and gpus as objects of name, arch and prohibited.
	 */
	void (*probe)(const struct probe_child *child);
	/* Adds the failure that says what the answer's `error` means. */
	void (*explain_error)(const struct driver_exam *exam);
	/* Its own checks, before all of doctor's and after those of the driver's start; or NULL. */
	const struct driver_check *first_checks;
	const struct driver_check *last_checks;
};

/*
 * Asks a backend's driver for this machine's GPUs, in a child. `library` is a path or a soname, or
 * NULL for the first of its sonames that loads. A backend with no driver gives an empty answer.
 */
struct driver_answer driver_ask(struct pool *pool, const struct backend *backend,
				const char *library, struct probe_options options);

/* `options`, and the backend's quiet environment. */
struct probe_options driver_probe_options(struct pool *pool, const struct backend *backend,
					  struct probe_options options);

/* The child of driver_ask() and of loader_ask(). `words` follow PROBE_WORD. */
_Noreturn void probe_main(char **words);

struct loader_answer {
	struct probe_end end;
	const char *load_error; /* of the loader itself */
	bool adapter_loaded;
	unsigned gpus;
	bool umf_lacks_provider;
};

/* `umf` is the soname that the adapter asks for, or NULL. Results live in the pool. */
struct loader_answer loader_ask(struct pool *pool, const struct backend *backend,
				const char *loader, const char *umf, struct probe_options options);
