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
	/* The loader takes only commas. Other separators are a mistake that doctor reports. */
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
	for (const char *const *soname = driver_of(backend)->sonames; *soname; soname++)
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

		if (!driver_of(backend))
			continue;
		if (!root)
			candidate.kernel = kernel_survey(pool, &driver_of(backend)->kernel);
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

/* An installed adapter counts most: somebody chose to install it, while a GPU may only drive a
 * display. */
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

static const char *find_compiler(struct pool *pool, const struct survey *survey)
{
	const char *root = survey->request.system_root;
	const char *own =
		survey->loadable->title ? icpx_of(pool, root, &survey->loadable->oneapi) : NULL;
	const char *on_path = root ? NULL : icpx_on_path(pool);

	return survey->request.oneapi_root ? own ?: on_path : on_path ?: own;
}

static struct names other_drivers(struct pool *pool, const struct runtime *runtime,
				  const struct driver_facts *driver)
{
	struct names all = driver_search_all(pool, runtime, driver->soname);
	struct names others = { 0 };

	FOR_EACH(path, all)
		if (!text_equal(path_real(pool, *path), path_real(pool, driver->library)))
			names_add(pool, &others, *path);
	return others;
}

static void probe_sycl(struct pool *pool, struct survey *survey,
		       const struct experiment_setup *setup)
{
	const struct runtime *subject = survey->subject;

	if (!subject->may_load || !subject->adapter.path || !subject->libsycl.path ||
	    subject->libsycl.damage)
		return;
	survey->out_of_time = probe_is_past_deadline(setup->options);
	if (survey->out_of_time)
		return;
	survey->sycl = sycl_ask(pool, setup->backend, setup->libsycl, setup->options);
	if (!survey_saw_it_work(survey) && !runtime_has_misfit(subject))
		survey->experiments =
			experiment_on_adapter(pool, setup, survey->sycl.end.timed_out);
}

static void probe(struct pool *pool, struct survey *survey)
{
	const struct runtime *loadable = survey->loadable;
	const struct driver_facts driver = driver_search(pool, loadable);
	struct driver_answer *answer = &survey->driver.answer;
	struct experiment_setup setup = {
		.backend = survey->backend,
		.options = runtime_probe_options(pool, survey, loadable),
		.driver = driver.library ?: driver.soname,
		.libsycl = loadable->libsycl.path,
	};

	survey->probe = setup.options;
	*answer = driver_try_gpus(pool, setup.backend, setup.driver, setup.options);
	if (answer->gpus.count) {
		probe_sycl(pool, survey, &setup);
		survey->true_gpus = experiment_true_gpus(pool, &setup);
	} else if (answer->end.started && driver.library) {
		setup.other_drivers = other_drivers(pool, loadable, &driver);
		survey->experiments = experiment_on_driver(pool, &setup, answer->end.failure);
	}
}

bool survey_saw_it_work(const struct survey *survey)
{
	return survey->sycl.working;
}

const struct survey *survey_take(struct pool *pool, const struct survey_request *request)
{
	struct survey *survey = pool_alloc(pool, sizeof(*survey));

	survey->request = *request;
	survey->environment = environment_read(pool, request->system_root, request->library_path);

	struct oneapis oneapis = discovery_search(pool, survey);

	survey->candidates = candidates_survey(pool, &survey->environment, oneapis);

	const struct candidate *chosen = candidates_choose(survey->candidates, request->backend);

	survey->backend = chosen->backend;
	survey->packages = chosen->packages;
	discovery_examine(pool, survey, oneapis);
	if (compiler_of(survey->backend)) {
		survey->compiler = find_compiler(pool, survey);
		survey->toolkits = choice_toolkits(pool, request->system_root, survey->backend);
	}
	survey->driver = driver_search(pool, survey->subject);
	survey->driver.kernel = chosen->kernel;
	if (request->live)
		probe(pool, survey);
	return survey;
}
