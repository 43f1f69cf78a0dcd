/* What a check gets, the checks that all backends share, and their common remedies. */
#pragma once

#include "node/doctor/survey/survey.h"
#include "node/machine/advice.h"

/* For the macros exam_fail(), exam_warn() and exam_note() of vendor/driver.h. */
struct exam {
	struct pool *pool;
	const char *check; /* the name of the one that is running */
	struct findings *findings;
	const char *root; /* the survey's system root */
	const struct survey *survey;
	const struct runtime *runtime;
	const struct backend *backend;
	const char *adapter_name; /* the backend's soname */
	const struct linker *shell; /* the library path as the user has it, for machine/advice.h */
};

typedef void check_function(const struct exam *exam);

/* check_environment.c */
check_function check_force_load, check_search_path, check_local_memory, check_visible_devices,
	check_device_selector, check_device_allowlist, check_interference, check_arch_override,
	check_environment;

/* check_program.c */
check_function check_program_libsycl, check_program_runtime;

/* check_kernels.c */
check_function check_program_kernels;

/* check_gpus.c */
check_function check_compute_mode, check_gpu_state, check_deadline, check_adapter_load,
	check_gpu_count;

/* check_placement.c */
check_function check_oneapi_missing, check_libsycl, check_adapter_missing, check_unified_layout,
	check_adapter_permissions, check_latest_release, check_other_backend, check_roots_file;

/* check_adapter.c */
check_function check_adapter_damaged, check_adapter_altered, check_adapter_release,
	check_adapter_slots, check_adapter_unknown, check_adapter_mends, check_loader_replaced;

/* check_libraries.c */
check_function check_library_missing, check_library_version, check_library_symbols,
	check_driver_symbols, check_umf_provider;

/* check_driver.c */
check_function check_driver_path, check_driver_version, check_driver_incomplete,
	check_driver_shadowed, check_backend_first, check_backend_last, check_probe_start,
	check_driver_crash, check_driver_start, check_device_files, check_no_driver, check_no_gpu;

/* checklist.c: the checks of "Can run", in their order */

/* For the survey's subject, all that apply; for another runtime, those of its files. */
struct findings checklist_run(struct pool *pool, const struct survey *survey,
			      const struct runtime *runtime);

/* remedy.c: each remedy is a shell command where one command is enough */

/* The name of the package for a runtime's release; NULL where there can be none. */
const char *remedy_package_name(struct pool *pool, const struct survey *survey,
				const struct runtime *runtime);

/* The runtime's installed package, if it has a sync command; else NULL. */
const struct adapter_package *remedy_package(const struct exam *exam,
					     const struct runtime *runtime);

/* Gets an adapter to a runtime that has none. */
const char *remedy_install(const struct exam *exam, const struct runtime *runtime);

/* Gets the examined runtime a working adapter in place of the one that it loads. */
const char *remedy_replace(const struct exam *exam);

/* Gets the examined runtime a newer build of its adapter, in the way that the present one came. */
const char *remedy_upgrade(const struct exam *exam);

/* Restores the files of the examined runtime. */
const char *remedy_reinstall_runtime(const struct exam *exam);

/* Puts a runtime on the library path, ahead of any other. */
const char *remedy_load_runtime(const struct exam *exam, const struct runtime *runtime);

/* "PIP install", for the Python environment in this prefix. */
const char *remedy_pip_install(const struct exam *exam, const char *prefix);

/* Builds an adapter that runs with old system libraries. */
const char *remedy_rebuild(const struct exam *exam);

/* Has programs load this driver library in place of the one that they find. */
const char *remedy_prefer_driver(const struct exam *exam, const char *working);
