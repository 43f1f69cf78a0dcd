#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "lib/host/system.h"
#include "node/doctor/compile/compiling.h"
#include "node/flags/icpx.h"

/* Every C++ library has it, and no C library. */
#define CXX_HEADER "cstddef"

/* icpx takes the headers of the newest GCC, which need not be the one that g++ is. */
static const char *newest_gcc(struct pool *pool, const char *root)
{
	struct names found = sysroot_glob(pool, root, "/usr/lib/gcc", "*/[0-9]*/crtbegin.o");
	const char *newest = NULL;

	FOR_EACH(path, found) {
		const char *version = text_capture(pool, *path, "/([0-9]+)[0-9.]*/crtbegin\\.o$");

		if (version && (!newest || version_compare(version, newest) > 0))
			newest = version;
	}
	return newest;
}

static const char *install_headers(struct pool *pool, const char *root)
{
	enum system_family family = system_family(root);
	const char *gcc = newest_gcc(pool, root);
	struct names packages = { 0 };

	names_add(pool, &packages,
		  family == SYSTEM_DEBIAN || family == SYSTEM_OTHER ? "g++" : "gcc-c++");
	if (family == SYSTEM_DEBIAN && gcc)
		names_add(pool, &packages, text_format(pool, "libstdc++-%s-dev", gcc));
	return system_install_command(pool, family, packages);
}

/* Files cannot tell which GCC icpx would choose, only whether there is one to choose. */
static bool has_headers_in_files(struct pool *pool, const struct survey *survey)
{
	static const char *const patterns[] = { "include/c++/[0-9]*/" CXX_HEADER,
						"*/include/c++/[0-9]*/" CXX_HEADER,
						"lib/gcc/*/*/include/c++/" CXX_HEADER };
	const char *root = survey->request.system_root;
	const char *on_path = root ? NULL : path_program(pool, "g++");
	const char *own = icpx_prefix(pool, root, survey->compiler);
	struct names prefixes = sysroot_glob(pool, root, "/opt/rh", "*/root/usr");

	/* A module's g++ may be a wrapper, far from its headers. */
	if (on_path && !text_matches(on_path, "^(/usr)?/bin/"))
		return true;
	names_add(pool, &prefixes, "/usr");
	/* A conda environment may bring its own. */
	if (sysroot_glob(pool, root, own, "bin/*-g++").count)
		names_add(pool, &prefixes, own);
	FOR_EACH(prefix, prefixes)
		for (size_t i = 0; i < COUNT(patterns); i++)
			if (sysroot_glob(pool, root, *prefix, patterns[i]).count)
				return true;
	return false;
}

/* What the compiler says when it cannot preprocess a C++ header; NULL when it can. */
static const char *preprocessor_fault(struct pool *pool, const struct survey *survey)
{
	struct process process = { .environment = survey->probe.environment,
				   .time_limit = probe_time_limit(survey->probe) };
	struct process_result result;
	struct error err;

	names_add_all(pool, &process.argv, survey->compiler, "-E", "-x", "c++", "-include",
		      CXX_HEADER, "/dev/null", NULL);
	if (!process_run(pool, &process, &result, &err))
		return text_copy(pool, err.cause);

	const char *failure = probe_failure(pool, &result, process.time_limit);
	const char *messages = probe_summary(pool, result.errors, NULL);

	return failure && *messages ? messages : failure;
}

/* Gives the name of the check that fails, or NULL. */
static const char *check_host_compiler(struct pool *pool, const struct survey *survey,
				       struct error *why)
{
	const char *root = survey->request.system_root;
	const char *fault = NULL;

	if (survey->request.live)
		fault = preprocessor_fault(pool, survey);
	else if (!has_headers_in_files(pool, survey))
		fault = "no GCC has installed <" CXX_HEADER ">";
	if (!fault)
		return NULL;
	if (!text_matches(fault, CXX_HEADER "|C\\+\\+ header")) {
		error_set(why, "load the compiler's module or setvars.sh, or reinstall it",
			  "%s does not work: %s", survey->compiler, fault);
		return "compiler-broken";
	}
	error_set(why, install_headers(pool, root), "%s finds no C++ headers: %s", survey->compiler,
		  fault);
	return "cxx-headers";
}

struct compiling compiling_judge(struct pool *pool, const struct survey *survey)
{
	const struct driver_answer *driver = &survey->driver.answer;
	struct compiling result = { .choice = { .backend = survey->backend,
						.api_version = driver->api_version } };
	struct choice *choice = &result.choice;
	const struct toolkit *first = NULL;

	FOR_EACH(gpu, driver->gpus)
		names_add_once(pool, &choice->archs, gpu->arch);
	if (!icpx_check(survey->request.system_root, survey->compiler, survey->backend,
			&result.why))
		result.check = "libspirv";
	else if (!choice_first_toolkit(survey->backend, survey->toolkits, &first, &result.why))
		result.check = "toolkit-missing";
	else if (choice->archs.count && !choice_make(pool, choice, survey->toolkits, &result.why))
		result.check = "toolkit-version";
	else
		result.check = check_host_compiler(pool, survey, &result.why);
	if (first)
		result.toolkit = choice->archs.count ? choice->plan.toolkit.title : first->title;
	return result;
}

enum {
	COMPILE_SECONDS = 600
};

static const char *fault_of(struct pool *pool, const char *subject, const struct process *process,
			    const struct process_result *result)
{
	const char *failure = probe_failure(pool, result, process->time_limit);
	const char *messages = probe_summary(pool, result->errors, NULL);

	return failure ? text_format(pool, "%s %s%s%s", subject, failure, *messages ? ": " : "",
				     messages)
		       : NULL;
}

static bool compile(struct pool *pool, const struct survey *survey, struct choice choice,
		    const char *directory, struct trial *trial, struct error *err)
{
	const struct probe_options limits = { .time_limit = COMPILE_SECONDS,
					      .deadline = survey->probe.deadline };
	struct process process = { .directory = directory, .time_limit = probe_time_limit(limits) };
	struct process_result result;

	if (!file_write(path_join(pool, directory, "kernel.cpp"), 0644,
			text_bytes(asset_text("src/node/doctor/compile/kernel.cpp")), err) ||
	    !choice_wrap(pool, &choice, directory, err))
		return false;
	names_add(pool, &process.argv, survey->compiler);
	names_extend(pool, &process.argv, choices_flags(pool, (struct choices){ &choice, 1 }));
	names_add(pool, &process.argv,
		  text_format(pool, "-DBACKEND=ext_oneapi_%s", survey->backend->name));
	names_add_all(pool, &process.argv, "kernel.cpp", "-o", "kernel", NULL);
	names_extend(pool, &process.environment, survey->probe.environment);
	names_add(pool, &process.environment, text_format(pool, "TMPDIR=%s", directory));
	log_step("compiling a kernel for %s with %s", names_join(pool, choice.plan.targets, ", "),
		 survey->compiler);
	if (!process_run(pool, &process, &result, err))
		return false;
	trial->fault = fault_of(pool, survey->compiler, &process, &result);
	if (!trial->fault && !path_is_file(path_join(pool, directory, "kernel")))
		trial->fault = text_format(pool, "%s made no program", survey->compiler);
	trial->compiled = !trial->fault;
	return true;
}

static bool execute(struct pool *pool, const struct survey *survey, const char *directory,
		    struct trial *trial, struct error *err)
{
	struct process process = { .directory = directory,
				   .time_limit = probe_time_limit(survey->probe) };
	struct process_result result;
	struct names wrong = { 0 };

	names_add(pool, &process.argv, path_join(pool, directory, "kernel"));
	process.environment =
		driver_probe_options(pool, survey->backend, survey->probe).environment;
	if (!process_run(pool, &process, &result, err))
		return fail(err, "set TMPDIR to a directory where programs may run",
			    "cannot start the program that was compiled in %s", directory);

	struct names lines = names_split(pool, result.output, "\n");

	FOR_EACH(line, lines) {
		trial->right += text_starts(*line, "right: ");
		if (text_starts(*line, "wrong: "))
			names_add(pool, &wrong, *line + strlen("wrong: "));
	}
	trial->fault = wrong.count ? text_format(pool, "the kernel failed on %s",
						 names_join(pool, wrong, "; "))
				   : fault_of(pool, "the kernel's program", &process, &result);
	if (!trial->fault && !trial->right)
		trial->fault = text_format(pool, "the kernel's program found no %s GPU",
					   driver_of(survey->backend)->gpu_vendor);
	return true;
}

bool trial_run(struct pool *pool, const struct survey *survey, struct choice choice,
	       struct trial *trial, struct error *err)
{
	const char *directory;

	*trial = (struct trial){ 0 };
	if (!directory_temporary(pool, "doctor", &directory, err) ||
	    !compile(pool, survey, choice, directory, trial, err))
		return false;
	return !trial->compiled || execute(pool, survey, directory, trial, err);
}
