/* Is the adapter intact, and is it the one for this loader? */
#include "lib/base/program.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/doctor/checks/check.h"

void check_adapter_damaged(const struct exam *exam)
{
	const struct library *adapter = &exam->runtime->adapter, *loader = &exam->runtime->loader;

	if (adapter->damage)
		exam_fail(exam, remedy_replace(exam), "the adapter cannot be loaded: %s",
			  adapter->damage);
	else if (!loader->damage && adapter->elf.machine != loader->elf.machine)
		exam_fail(exam, remedy_replace(exam), "%s is for another processor than %s",
			  adapter->path, exam->runtime->title);
	else if (!exam->runtime->interface.tables.count)
		exam_fail(exam, remedy_replace(exam), "%s is not a Unified Runtime adapter",
			  adapter->path);
}

void check_adapter_altered(const struct exam *exam)
{
	if (exam->runtime->origin.altered)
		exam_warn(exam, remedy_replace(exam),
			  "%s has changed since %s placed it, so upgrades leave it alone",
			  exam->runtime->adapter.path, exam->runtime->origin.package);
}

void check_adapter_mends(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;
	const struct names lacks = runtime->build.lacks_for_results;

	if (runtime_is_outdated(runtime))
		exam_warn(exam, remedy_upgrade(exam),
			  "%s was built by urpack 0.2.0 or earlier. It has bugs that give wrong "
			  "results, which urpack 0.3.0 fixes",
			  runtime->adapter.path);
	else if (lacks.count)
		exam_warn(exam, remedy_upgrade(exam),
			  "%s can give wrong results, because it was built without these bug "
			  "fixes: %s",
			  runtime->adapter.path, names_join(exam->pool, lacks, ", "));
}

static const char *release_with(const struct exam *exam, struct names tables)
{
	FOR_EACH(release, exam->survey->request.manifest->releases)
		if (release->tables.count &&
		    text_equal(names_join(exam->pool, release->tables, " "),
			       names_join(exam->pool, tables, " ")))
			return release->version;
	return NULL;
}

static bool loader_is_replaced(const struct runtime *runtime)
{
	return runtime->sycl_signature && runtime->loader.path && !runtime->loader.damage &&
	       !text_equal(runtime->loader_signature, runtime->sycl_signature);
}

/* False where the file is no adapter for this machine, or the runtime itself is at fault. */
static bool verdict_counts(const struct runtime *runtime)
{
	if (!runtime->interface.tables.count || runtime->libsycl.damage ||
	    loader_is_replaced(runtime))
		return false;
	return runtime->loader.damage ||
	       runtime->adapter.elf.machine == runtime->loader.elf.machine;
}

void check_adapter_release(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;

	if (runtime->fit.answer != FIT_MISFIT || runtime->fit.of_slots || !verdict_counts(runtime))
		return;
	/* check_adapter_missing() has the fix, and the guard will hand over to the new adapter. */
	if (runtime->interface.hands_over && findings_have(*exam->findings, "adapter-missing"))
		return;

	const char *made_for =
		runtime->interface.release ?: release_with(exam, runtime->interface.tables);

	if (made_for && !text_equal(made_for, runtime->oneapi.version))
		exam_fail(exam, remedy_replace(exam),
			  "%s was built for oneAPI %s, but the loader is that of %s; %s",
			  runtime->adapter.path, made_for, runtime->title,
			  runtime->interface.guard ? "so the adapter declines to start"
						   : "that can crash every SYCL program");
	else
		exam_fail(exam, remedy_replace(exam), "%s does not fit %s: %s",
			  runtime->adapter.path, runtime->title, runtime->fit.reason);
}

void check_adapter_slots(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;

	if (runtime->fit.answer != FIT_MISFIT || !runtime->fit.of_slots || !verdict_counts(runtime))
		return;
	exam_add(exam, runtime->fit.in_part ? SEVERITY_WARNING : SEVERITY_FAILURE,
		 remedy_replace(exam), "%s does not fit %s: %s", runtime->adapter.path,
		 runtime->title, runtime->fit.reason);
}

void check_adapter_unknown(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;
	const char *ask_live = text_format(exam->pool, "%s doctor", program_name);
	const char *reason = runtime->fit.answer == FIT_UNKNOWN ? runtime->fit.reason : NULL;

	/* The audit has compared the slots of any that urpack packaged. */
	if (runtime->fit.answer == FIT_FITS && !runtime->adapter.damage && !runtime->may_load &&
	    !runtime->interface.guard && runtime->origin.kind == ORIGIN_FOREIGN)
		reason = "it has no guard, so only loading it can tell";
	if (reason && !runtime->libsycl.damage)
		exam_warn(exam, exam->survey->request.live ? NULL : ask_live,
			  "it is not known whether %s fits %s: %s", runtime->adapter.path,
			  runtime->title, reason);
}

void check_loader_replaced(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct runtime *runtime = exam->runtime;
	const char *signature = runtime->loader_signature;

	if (!loader_is_replaced(runtime))
		return;

	bool is_beside = text_equal(sysroot_real(pool, exam->root, runtime->loader.path),
				    sysroot_real(pool, exam->root, runtime->oneapi.loader));

	exam_fail(exam,
		  is_beside ? text_format(pool, "%s # then add only the %s adapter",
					  remedy_reinstall_runtime(exam), exam->backend->title)
			    : remedy_load_runtime(exam, runtime),
		  "%s is not the loader that came with %s: it is %s%s", runtime->loader.path,
		  runtime->title, signature ? "that of oneAPI " : "not Intel's build",
		  signature ?: "");
}
