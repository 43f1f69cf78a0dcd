#include "node/doctor/checks/check.h"

enum trait {
	NEEDS_RUNTIME = 1,
	NEEDS_ADAPTER = 2,
	/* Also looks at the other runtimes that have an adapter, where a failure is a warning. */
	EVERY_RUNTIME = 4,
	/* Predicts from files that loading fails, so it is skipped if loading succeeded. */
	PREDICTS = 8,
	/* Is skipped if the driver worked in an experiment. */
	BLAMES_DRIVER = 16,
	/* Is skipped for an adapter that does not fit the loader. */
	NEEDS_FIT = 32,
	NEEDS_PROGRAM = 64,
	OF_FILES = NEEDS_RUNTIME | EVERY_RUNTIME,
	OF_ADAPTER = NEEDS_ADAPTER | EVERY_RUNTIME,
};

/* Causes come before their effects. docs/oneapi-ur.1 lists the names. */
static const struct check {
	const char *name; /* NULL: the backend names its own */
	check_function *run;
	unsigned traits;
} checks[] = {
	{ NULL, check_backend_first, PREDICTS },
	{ "program-libsycl", check_program_libsycl, NEEDS_PROGRAM },
	{ "oneapi-missing", check_oneapi_missing, 0 },
	{ "libsycl", check_libsycl, OF_FILES },
	{ "force-load", check_force_load, PREDICTS },
	{ "search-path", check_search_path, NEEDS_RUNTIME },
	{ "device-selector", check_device_selector, 0 },
	{ "device-allowlist", check_device_allowlist, 0 },
	{ "visible-devices", check_visible_devices, 0 },
	{ "local-memory", check_local_memory, PREDICTS },
	{ "unified-layout", check_unified_layout, OF_FILES },
	{ "adapter-missing", check_adapter_missing, NEEDS_RUNTIME },
	{ "adapter-permissions", check_adapter_permissions, OF_ADAPTER },
	{ "adapter-damaged", check_adapter_damaged, OF_ADAPTER },
	{ "loader-replaced", check_loader_replaced, OF_FILES },
	{ "adapter-release", check_adapter_release, OF_ADAPTER },
	{ "adapter-slots", check_adapter_slots, OF_ADAPTER },
	{ "library-missing", check_library_missing, OF_FILES },
	{ "library-version", check_library_version, OF_FILES },
	{ "library-symbols", check_library_symbols, OF_ADAPTER | NEEDS_FIT | PREDICTS },
	{ "umf-provider", check_umf_provider, OF_ADAPTER | NEEDS_FIT | PREDICTS },
	{ "driver-path", check_driver_path, PREDICTS },
	{ "driver-version", check_driver_version, NEEDS_ADAPTER | PREDICTS },
	{ "driver-incomplete", check_driver_incomplete, PREDICTS },
	{ "driver-symbols", check_driver_symbols, OF_ADAPTER | NEEDS_FIT | PREDICTS },
	{ "probe-start", check_probe_start, 0 },
	{ "interference", check_interference, PREDICTS },
	{ "driver-crash", check_driver_crash, BLAMES_DRIVER },
	{ "device-files", check_device_files, BLAMES_DRIVER },
	{ "driver-start", check_driver_start, 0 },
	{ "driver-shadowed", check_driver_shadowed, 0 },
	{ NULL, check_backend_last, PREDICTS },
	{ "compute-mode", check_compute_mode, BLAMES_DRIVER },
	{ "gpu-state", check_gpu_state, BLAMES_DRIVER },
	{ "deadline", check_deadline, 0 },
	{ "adapter-load", check_adapter_load, NEEDS_ADAPTER },
	{ "program-kernels", check_program_kernels, NEEDS_PROGRAM },
	{ "no-driver", check_no_driver, 0 },
	{ "no-gpu", check_no_gpu, BLAMES_DRIVER },
	{ "gpu-count", check_gpu_count, 0 },
	{ "arch-override", check_arch_override, 0 },
	{ "adapter-unknown", check_adapter_unknown, OF_ADAPTER },
	{ "adapter-mends", check_adapter_mends, OF_ADAPTER | NEEDS_FIT },
	{ "adapter-altered", check_adapter_altered, OF_ADAPTER },
	{ "roots-file", check_roots_file, 0 },
	{ "latest-release", check_latest_release, NEEDS_ADAPTER },
	{ "program-runtime", check_program_runtime, NEEDS_PROGRAM },
	{ "environment", check_environment, NEEDS_RUNTIME },
	{ "other-backend", check_other_backend, 0 },
};

static bool applies(const struct check *check, const struct survey *survey,
		    const struct runtime *runtime)
{
	if ((check->traits & NEEDS_FIT) && runtime_has_misfit(runtime))
		return false;
	if (runtime != survey->subject)
		return (check->traits & EVERY_RUNTIME) && runtime->adapter.path;
	if ((check->traits & PREDICTS) && survey_saw_it_work(survey))
		return false;
	if ((check->traits & BLAMES_DRIVER) && survey->experiments.gpus)
		return false;
	if ((check->traits & NEEDS_PROGRAM) && !survey->request.program)
		return false;
	if ((check->traits & NEEDS_RUNTIME) && !runtime->title)
		return false;
	return runtime->adapter.path || !(check->traits & NEEDS_ADAPTER);
}

struct findings checklist_run(struct pool *pool, const struct survey *survey,
			      const struct runtime *runtime)
{
	struct findings findings = { 0 };
	struct exam exam = {
		.pool = pool,
		.findings = &findings,
		.root = survey->request.system_root,
		.survey = survey,
		.runtime = runtime,
		.backend = survey->backend,
		.adapter_name = backend_soname(pool, survey->backend),
		.shell = &survey->environment.linker,
	};

	for (size_t i = 0; i < COUNT(checks); i++) {
		exam.check = checks[i].name;
		if (applies(&checks[i], survey, runtime))
			checks[i].run(&exam);
	}
	return findings;
}
