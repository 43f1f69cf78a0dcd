/* Is the adapter intact, and is it the one for this loader? */
#include "lib/base/program.h"
#include "lib/base/text.h"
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
	return runtime->sycl_signature &&
	       !text_equal(runtime->loader_signature, runtime->sycl_signature);
}

/* Not where the file is no adapter for this machine, or the loader is the one at fault. */
static bool verdict_counts(const struct runtime *runtime)
{
	if (!runtime->interface.tables.count || loader_is_replaced(runtime))
		return false;
	return runtime->loader.damage ||
	       runtime->adapter.elf.machine == runtime->loader.elf.machine;
}

void check_adapter_release(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;

	if (runtime->fit.answer != FIT_MISFIT || runtime->fit.of_slots || !verdict_counts(runtime))
		return;

	const char *made_for =
		runtime->interface.release ?: release_with(exam, runtime->interface.tables);

	if (made_for && !text_equal(made_for, runtime->oneapi.version))
		exam_fail(exam, remedy_replace(exam),
			  "%s was built for oneAPI %s, but the loader is that of %s; %s",
			  runtime->adapter.path, made_for, runtime->title,
			  runtime->interface.guard ? "the adapter declines to serve it"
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

	if (runtime->fit.answer != FIT_UNKNOWN)
		return;
	exam_warn(exam, exam->survey->request.live ? NULL : ask_live,
		  "it is not known whether %s fits %s: %s", runtime->adapter.path, runtime->title,
		  runtime->fit.reason);
}

static const char *reinstall_runtime(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;
	const char *how =
		runtime->oneapi.layout == ONEAPI_FLAT
			? text_format(exam->pool, "with the tool that made %s",
				      runtime->oneapi.prefix)
			: text_format(exam->pool,
				      "the package intel-oneapi-compiler-dpcpp-cpp-runtime-%s",
				      runtime->sycl_signature);

	return text_format(exam->pool, "reinstall the runtime (%s), then add only the %s adapter",
			   how, exam->backend->title);
}

void check_loader_replaced(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;
	const char *signature = runtime->loader_signature;

	if (loader_is_replaced(runtime))
		exam_fail(exam, reinstall_runtime(exam),
			  "%s is not the loader that came with %s: it is %s%s",
			  runtime->oneapi.loader, runtime->title,
			  signature ? "that of oneAPI " : "not Intel's build", signature ?: "");
}

/* For whatever no other check has explained. */
void check_adapter_load(const struct exam *exam)
{
	const struct loader_answer *answer = &exam->survey->loader;
	const char *messages = answer->load_error ?: answer->end.messages, *what;

	if (!exam->survey->driver.answer.gpus.count || findings_failed(*exam->findings))
		return;
	if (answer->end.failure)
		what = text_format(exam->pool, "loading the adapters %s", answer->end.failure);
	else if (!answer->adapter_loaded)
		what = text_format(exam->pool, "the loader did not take %s",
				   exam->runtime->adapter.path);
	else if (!answer->gpus)
		what = "the driver has a GPU, but the adapter cannot start on it; one GPU that is "
		       "full, or held in exclusive mode, is enough";
	else
		return;
	exam_fail(
		exam,
		text_format(
			exam->pool,
			"UR_LOG_LOADER=level:debug UMF_LOG='level:error;output:stderr' sycl-ls; %s",
			exam->backend->driver->advice.inspect),
		"%s%s%s", what, messages && *messages ? ": " : "", messages ?: "");
}
