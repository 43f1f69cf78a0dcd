/* Which of the GPUs that the driver lists can be used? */
#include "lib/base/text.h"
#include "node/doctor/checks/check.h"

static size_t count_unusable(struct gpus gpus)
{
	size_t count = 0;

	FOR_EACH(gpu, gpus)
		count += gpu->state != GPU_OK && gpu->state != GPU_UNTRIED;
	return count;
}

static const char *select_variable(const struct exam *exam)
{
	const char *const *names = driver_of(exam->backend)->select_variables;

	for (const char *const *name = names; *name; name++)
		if (survey_variable(exam->survey, *name))
			return *name;
	return names[0];
}

/* A command that selects only the GPUs that started, or NULL if none did. */
static const char *select_usable(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct gpus gpus = exam->survey->driver.answer.gpus;
	const char *name = select_variable(exam);
	/* The driver numbers the GPUs by their place in this list, where there is one. */
	struct names visible = names_split(pool, survey_variable(exam->survey, name) ?: "", ",");
	struct names usable = { 0 };

	for (size_t i = 0; i < gpus.count; i++)
		if (gpus.items[i].state == GPU_OK)
			names_add(pool, &usable,
				  i < visible.count ? visible.items[i]
						    : text_format(pool, "%zu", i));
	if (!usable.count)
		return NULL;
	return advice_command(pool, "export %s=%s", name, names_join(pool, usable, ","), NULL);
}

/*
 * An unusable GPU is a failure only if SYCL then has no GPU. That happens when it is the only GPU,
 * or when the adapter starts either all GPUs or none, as one with no mends does.
 */
static enum severity severity_of_unusable(const struct exam *exam)
{
	const struct survey *survey = exam->survey;
	const struct gpus gpus = survey->driver.answer.gpus;

	if (survey_saw_it_work(survey) || findings_failed(*exam->findings))
		return SEVERITY_WARNING;
	if (count_unusable(gpus) == gpus.count)
		return SEVERITY_FAILURE;
	return exam->runtime->may_load && !survey->sycl.listed ? SEVERITY_FAILURE
							       : SEVERITY_WARNING;
}

void check_compute_mode(const struct exam *exam)
{
	const struct gpus gpus = exam->survey->driver.answer.gpus;
	enum severity severity = severity_of_unusable(exam);

	FOR_EACH(gpu, gpus)
		if (gpu->state == GPU_PROHIBITED)
			exam_add(exam, severity, driver_of(exam->backend)->advice.allow,
				 "GPU %td (%s) is in the compute mode Prohibited", gpu - gpus.items,
				 gpu->name);
}

void check_gpu_state(const struct exam *exam)
{
	static const char *const troubles[] = {
		[GPU_BUSY] = "is held by another process",
		[GPU_FULL] = "has no free memory",
		[GPU_BROKEN] = "does not start",
	};
	const struct gpus gpus = exam->survey->driver.answer.gpus;
	enum severity severity = severity_of_unusable(exam);

	FOR_EACH(gpu, gpus) {
		if (!troubles[gpu->state])
			continue;

		const char *code =
			gpu->error ? text_format(exam->pool, "error %d, ", gpu->error) : "";

		exam_add(exam, severity,
			 select_usable(exam) ?: driver_of(exam->backend)->advice.inspect,
			 "GPU %td %s (%s; %s%s)", gpu - gpus.items, troubles[gpu->state], gpu->name,
			 code, gpu->error_name ?: "which has no name");
	}
}

void check_deadline(const struct exam *exam)
{
	if (exam->survey->out_of_time)
		exam_fail(exam, "give a longer --deadline",
			  "the deadline came before libsycl could be tried");
}

static const char *show_logs(const struct exam *exam)
{
	bool from_pip = oneapi_is_from_pip(exam->pool, exam->root, &exam->runtime->oneapi);

	return text_format(exam->pool,
			   "UR_LOG_LOADER=level:debug UMF_LOG='level:error;output:stderr' %s; %s",
			   from_pip ? "python -m dpctl -f" : "sycl-ls",
			   driver_of(exam->backend)->advice.inspect);
}

/* For whatever no other check has explained. */
void check_adapter_load(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct gpus gpus = exam->survey->driver.answer.gpus;
	const struct sycl_answer *answer = &exam->survey->sycl;
	const char *messages = answer->load_error ?: answer->end.messages, *what;

	if (!gpus.count || !exam->runtime->may_load || findings_failed(*exam->findings))
		return;
	if (answer->working && answer->working + count_unusable(gpus) >= answer->listed)
		return;
	if (answer->end.failure)
		what = text_format(pool, "a SYCL program %s", answer->end.failure);
	else if (answer->load_error)
		what = "libsycl does not load";
	else if (!answer->adapter_loaded)
		what = text_format(pool, "the loader did not take %s", exam->runtime->adapter.path);
	else
		what = "the driver has a GPU, but the adapter lists none";
	if (messages && *messages)
		what = text_format(pool, "%s: %s", what, messages);
	if (answer->working)
		exam_warn(exam, show_logs(exam), "%s", what);
	else if (exam->runtime->interface.guard || answer->load_error)
		exam_fail(exam, show_logs(exam), "%s", what);
	else
		exam_fail(exam, remedy_replace(exam),
			  "%s; the adapter has no guard, and one that was built by hand from the "
			  "open source does not fit Intel's loader",
			  what);
}

void check_gpu_count(const struct exam *exam)
{
	const struct survey *survey = exam->survey;
	const struct gpus gpus = survey->driver.answer.gpus;
	size_t working = gpus.count - count_unusable(gpus);

	if (exam->runtime->may_load && survey->sycl.working < working)
		working = survey->sycl.working;
	if (survey->request.expected_gpus && !gpus.count)
		exam_fail(exam, driver_of(exam->backend)->advice.list,
			  "no GPU or no driver, where %u should work",
			  survey->request.expected_gpus);
	else if (working < survey->request.expected_gpus)
		exam_fail(exam, driver_of(exam->backend)->advice.inspect,
			  "%zu of the %u expected GPUs work%s; %s lists %zu", working,
			  survey->request.expected_gpus, working == 1 ? "s" : "",
			  driver_of(exam->backend)->title, gpus.count);
}
