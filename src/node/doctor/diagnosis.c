#include "node/doctor/diagnosis.h"

#include "lib/base/program.h"
#include "lib/base/text.h"
#include "node/doctor/checks/check.h"
#include "node/doctor/compile/compiling.h"

static struct findings gravest_first(struct pool *pool, struct findings findings)
{
	struct findings sorted = { 0 };

	for (int severity = SEVERITY_FAILURE; severity >= SEVERITY_NOTE; severity--)
		FOR_EACH(finding, findings)
			if ((int)finding->severity == severity)
				LIST_ADD(pool, sorted, *finding);
	return sorted;
}

static const char *count_gpus(struct pool *pool, unsigned count)
{
	return text_format(pool, "%u GPU%s", count, count == 1 ? "" : "s");
}

static bool has_kernel_warning(struct findings findings)
{
	FOR_EACH(finding, findings)
		if (finding->severity == SEVERITY_WARNING &&
		    text_equal(finding->check, "program-kernels"))
			return true;
	return false;
}

static const char *with_caution(struct pool *pool, const struct runtime *runtime,
				const char *detail)
{
	if (!runtime_is_outdated(runtime) && !runtime->build.lacks_for_results.count)
		return detail;
	return text_format(pool, "%s; but this adapter can give wrong results", detail);
}

static struct answer can_run(struct pool *pool, const struct survey *survey)
{
	const struct runtime *subject = survey->subject;
	struct answer answer = { ANSWER_NO, "", checklist_run(pool, survey, subject) };

	FOR_EACH(runtime, survey->runtimes) {
		struct findings others = runtime == subject ? (struct findings){ 0 }
							    : checklist_run(pool, survey, runtime);

		FOR_EACH(finding, others)
			findings_add(pool, &answer.findings, SEVERITY_WARNING, finding->check,
				     finding->remedy, "with %s: %s", runtime->title,
				     finding->cause);
	}
	if (findings_failed(answer.findings))
		return answer;
	answer.kind = ANSWER_IN_PLACE;
	if (!survey->request.live) {
		answer.detail = "the files are right; nothing was loaded";
	} else if (!survey->driver.answer.gpus.count) {
		answer.kind = ANSWER_NO_GPU;
		answer.detail = "all is in place but the GPU";
	} else if (!subject->may_load) {
		answer.detail = "the files are right; the runtime was not loaded";
	} else if (has_kernel_warning(answer.findings)) {
		answer.detail = "the adapter starts, but some of the program's kernels may not run";
	} else {
		answer.kind = ANSWER_YES;
		answer.detail = text_format(pool, "the adapter starts on %s",
					    count_gpus(pool, survey->sycl.working));
	}
	answer.detail = with_caution(pool, subject, answer.detail);
	return answer;
}

/* A node need not compile to be healthy, so these findings fail only a run that asked for it. */
static struct answer can_compile(struct pool *pool, const struct survey *survey, bool needed,
				 struct choice *choice)
{
	enum severity severity = needed ? SEVERITY_FAILURE : SEVERITY_WARNING;
	struct answer answer = { ANSWER_NO, "", { 0 } };

	if (!survey->compiler) {
		answer.detail = "there is no icpx here, and running programs needs none";
		if (needed)
			findings_add(pool, &answer.findings, severity, "compiler-missing",
				     "put icpx on PATH, or leave out --run",
				     "--run needs icpx to compile its kernel");
		return answer;
	}

	struct compiling found = compiling_judge(pool, survey);

	if (found.check) {
		findings_add(pool, &answer.findings, severity, found.check, found.why.remedy, "%s",
			     found.why.cause);
		return answer;
	}

	const char *example =
		text_format(pool, " --arch %s", compiler_of(survey->backend)->arch_example);

	*choice = found.choice;
	answer.kind = ANSWER_YES;
	answer.detail = text_format(pool, "with %s: icpx $(%s flags%s) app.cpp",
				    found.toolkit ?: "icpx alone", program_name,
				    choice->archs.count ? "" : example);
	return answer;
}

static bool add_trial(struct pool *pool, const struct survey *survey, struct choice choice,
		      struct diagnosis *diagnosis, struct error *err)
{
	struct trial trial;

	if (!trial_run(pool, survey, choice, &trial, err))
		return false;
	if (!trial.fault) {
		diagnosis->run.detail =
			with_caution(pool, survey->subject,
				     text_format(pool, "a kernel gave the right answer on %s",
						 count_gpus(pool, trial.right)));
		return true;
	}

	struct answer *answer = trial.compiled ? &diagnosis->run : &diagnosis->compile;

	answer->kind = ANSWER_NO;
	answer->detail = "";
	if (trial.compiled)
		findings_add(pool, &answer->findings, SEVERITY_FAILURE, "kernel-run",
			     driver_of(survey->backend)->advice.inspect, "%s", trial.fault);
	else
		findings_add(pool, &answer->findings, SEVERITY_FAILURE, "kernel-compile",
			     text_format(pool, "'icpx $(%s flags) -v app.cpp' shows each step",
					 program_name),
			     "%s", trial.fault);
	return true;
}

bool diagnose(struct pool *pool, const struct survey *survey, bool try_kernel,
	      struct diagnosis *diagnosis, struct error *err)
{
	struct choice choice = { 0 };

	diagnosis->run = can_run(pool, survey);
	try_kernel &= diagnosis->run.kind == ANSWER_YES;
	diagnosis->compile = can_compile(pool, survey, try_kernel, &choice);
	if (try_kernel && diagnosis->compile.kind == ANSWER_YES &&
	    !add_trial(pool, survey, choice, diagnosis, err))
		return false;
	diagnosis->run.findings = gravest_first(pool, diagnosis->run.findings);
	return true;
}

bool diagnosis_failed(const struct diagnosis *diagnosis)
{
	return findings_failed(diagnosis->run.findings) ||
	       findings_failed(diagnosis->compile.findings);
}
