#include <stdlib.h>
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/doctor/survey/survey.h"
#include "node/flags/choice.h"
#include "node/flags/icpx.h"

static bool has_adapter(struct pool *pool, const struct backend *backend,
			const struct environment *environment, struct oneapis oneapis)
{
	const struct linker *linker = &environment->linker;
	const char *stem = text_format(pool, "libur_adapter_%s.", backend->name);
	/* Split more freely than the loader does, for that mistake is one to diagnose. */
	struct names directories = names_split(pool, environment->search_path ?: "", ",:;");

	if (environment->force_load && strstr(environment->force_load, stem))
		return true;
	if (linker_find(pool, linker, NULL, backend_soname(pool, backend)))
		return true;
	FOR_EACH(oneapi, oneapis)
		names_add(pool, &directories, oneapi->library_directory);
	FOR_EACH(directory, directories)
		if (sysroot_glob(pool, linker->root, *directory, text_format(pool, "%s*", stem))
			    .count)
			return true;
	return false;
}

static bool has_driver(struct pool *pool, const struct backend *backend,
		       const struct linker *linker)
{
	for (const char *const *soname = backend->driver->sonames; *soname; soname++)
		if (linker_find(pool, linker, NULL, *soname))
			return true;
	return false;
}

/* One for each backend that has a driver to examine. */
static struct candidates candidates_survey(struct pool *pool, const struct environment *environment,
					   struct oneapis oneapis)
{
	const char *root = environment->linker.root;
	struct candidates candidates = { 0 };

	FOR_EACH(row, backends) {
		const struct backend *backend = *row;
		struct candidate candidate = { .backend = backend };

		if (!backend->driver)
			continue;
		if (!root)
			candidate.kernel = kernel_survey(pool, &backend->driver->kernel);
		candidate.packages = origin_packages(pool, root, backend);
		candidate.has_adapter = candidate.packages.count ||
					has_adapter(pool, backend, environment, oneapis);
		candidate.has_gpu =
			candidate.kernel.pci_gpus || candidate.kernel.has_control_device;
		candidate.has_driver = has_driver(pool, backend, &environment->linker);
		LIST_ADD(pool, candidates, candidate);
	}
	return candidates;
}

/* An adapter weighs most: somebody chose to install it, while a GPU may only drive a display. */
static int evidence(const struct candidate *candidate)
{
	return 4 * candidate->has_adapter + 2 * candidate->has_gpu + candidate->has_driver;
}

/* `wanted` if it is not NULL; else the backend that this machine is most clearly set up for. */
static const struct candidate *candidates_choose(struct candidates candidates,
						 const struct backend *wanted)
{
	const struct candidate *best = candidates.items;

	FOR_EACH(candidate, candidates) {
		if (candidate->backend == wanted)
			return candidate;
		if (evidence(candidate) > evidence(best))
			best = candidate;
	}
	return best;
}

const char *survey_variable(const struct survey *survey, const char *name)
{
	return survey->request.system_root ? NULL : getenv(name);
}

/* `entry` is the loader that the linker finds, which its cache or --library-path may lead to. */
static struct names places_to_search(struct pool *pool, const struct survey_request *request,
				     const char *entry)
{
	const char *root = request->system_root;
	struct names places = { 0 };

	if (request->oneapi_root) {
		names_add(pool, &places, request->oneapi_root);
		return places;
	}

	const char *of_entry = entry ? oneapi_place_of_file(pool, root, entry) : NULL;
	struct names usual = oneapi_places(pool, root, request->manifest->package.oneapi_roots);

	if (of_entry)
		names_add(pool, &places, of_entry);
	FOR_EACH(place, usual)
		names_add_once(pool, &places, *place);
	return places;
}

/* Where the environment selects no runtime, the one most likely to work is examined. */
static int rank(const struct runtime *runtime)
{
	if (runtime->active)
		return 3;
	if (!runtime->adapter.path)
		return 0;
	return runtime->adapter.damage || runtime_has_misfit(runtime) ? 1 : 2;
}

static bool is_better(const struct runtime *one, const struct runtime *other)
{
	if (rank(one) != rank(other))
		return rank(one) > rank(other);
	return version_compare(one->oneapi.version ?: "0", other->oneapi.version ?: "0") > 0;
}

/* `entry` is the loader that the library path leads to, or NULL. */
static void examine_runtimes(struct pool *pool, struct survey *survey, struct oneapis found,
			     const char *entry)
{
	const struct environment *ours = &survey->environment;
	const char *root = ours->linker.root;
	const char *in_use = entry ? sysroot_real(pool, root, entry) : NULL;
	const struct oneapi *active = NULL;

	FOR_EACH(oneapi, found)
		if (in_use && !active &&
		    text_equal(sysroot_real(pool, root, oneapi->loader), in_use))
			active = oneapi;

	/* The environment's adapters belong to the active runtime, if that is among those found. */
	struct environment theirs = environment_without_runtime(
		pool, ours, active ? backend_soname(pool, survey->backend) : NULL);

	FOR_EACH(oneapi, found)
		LIST_ADD(pool, survey->runtimes,
			 runtime_examine(pool, survey->backend, oneapi,
					 oneapi == active ? entry : NULL,
					 oneapi == active ? ours : &theirs, survey->packages));
	FOR_EACH(runtime, survey->runtimes) {
		runtime_judge_fit(pool, runtime, survey->request.manifest, survey->request.live);
		if (!survey->subject || is_better(runtime, survey->subject))
			survey->subject = runtime;
	}
	if (!survey->subject) {
		struct runtime blank = { .backend = survey->backend, .linker = ours->linker };

		survey->subject = pool_copy(pool, &blank, sizeof(blank));
	}
}

static const char *find_compiler(struct pool *pool, const struct survey *survey)
{
	const char *root = survey->request.system_root;
	const char *own =
		survey->subject->title ? icpx_of(pool, root, &survey->subject->oneapi) : NULL;
	const char *on_path = root ? NULL : icpx_on_path(pool);

	return survey->request.oneapi_root ? own ?: on_path : on_path ?: own;
}

static struct names other_drivers(struct pool *pool, const struct survey *survey)
{
	struct names all = driver_search_all(pool, survey->subject, survey->driver.soname);
	struct names others = { 0 };

	FOR_EACH(path, all)
		if (!text_equal(path_real(pool, *path), path_real(pool, survey->driver.library)))
			names_add(pool, &others, *path);
	return others;
}

static void probe(struct pool *pool, struct survey *survey)
{
	const struct runtime *subject = survey->subject;
	struct driver_answer *answer = &survey->driver.answer;

	survey->probe.time_limit = survey->request.time_limit;
	names_add(pool, &survey->probe.environment,
		  text_format(pool, "LD_LIBRARY_PATH=%s",
			      names_join(pool, subject->linker.library_path, ":")));

	struct experiment_setup setup = {
		.backend = survey->backend,
		.options = survey->probe,
		.driver = survey->driver.library ?: survey->driver.soname,
		.loader = subject->loader.path,
		.umf = runtime_umf_name(subject),
	};

	*answer = driver_ask(pool, setup.backend, setup.driver, setup.options);
	if (!answer->end.started)
		return;
	if (!answer->gpus.count && survey->driver.library) {
		setup.other_drivers = other_drivers(pool, survey);
		survey->experiments = experiment_on_driver(pool, &setup, answer->end.failure);
	}
	if (!answer->gpus.count || !subject->adapter.path)
		return;
	survey->loader = loader_ask(pool, setup.backend, setup.loader, setup.umf, setup.options);
	if (!survey_saw_it_work(survey) && !runtime_has_misfit(subject))
		survey->experiments = experiment_on_adapter(pool, &setup);
}

bool survey_saw_it_work(const struct survey *survey)
{
	return survey->loader.gpus && !survey->loader.end.failure;
}

const struct survey *survey_take(struct pool *pool, const struct survey_request *request)
{
	struct survey *survey = pool_alloc(pool, sizeof(*survey));

	survey->request = *request;
	survey->environment = environment_read(pool, request->system_root, request->library_path);

	const char *entry = linker_find(pool, &survey->environment.linker, NULL, LOADER_NAME);

	survey->searched = places_to_search(pool, request, entry);

	struct oneapis oneapis = oneapi_search(pool, request->system_root, survey->searched);

	survey->candidates = candidates_survey(pool, &survey->environment, oneapis);

	const struct candidate *chosen = candidates_choose(survey->candidates, request->backend);

	survey->backend = chosen->backend;
	survey->packages = chosen->packages;
	examine_runtimes(pool, survey, oneapis, entry);
	if (survey->backend->compiler) {
		survey->compiler = find_compiler(pool, survey);
		survey->toolkits = choice_toolkits(pool, request->system_root, survey->backend);
	}
	survey->driver = driver_search(pool, survey->subject);
	survey->driver.kernel = chosen->kernel;
	if (request->live)
		probe(pool, survey);
	return survey;
}
