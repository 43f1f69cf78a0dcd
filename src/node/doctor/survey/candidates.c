#include "node/doctor/survey/candidates.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/host/sysroot.h"

static bool has_adapter(struct pool *pool, const struct backend *backend,
			const struct surroundings *surroundings, struct oneapis oneapis)
{
	const struct linker *linker = &surroundings->linker;
	const char *stem = text_format(pool, "libur_adapter_%s.", backend->name);
	/* Split more freely than the loader does, for that mistake is one to diagnose. */
	struct names directories = names_split(pool, surroundings->search_path ?: "", ",:;");

	if (surroundings->force_load && strstr(surroundings->force_load, stem))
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

struct candidates candidates_survey(struct pool *pool, const struct surroundings *surroundings,
				    struct oneapis oneapis)
{
	const char *root = surroundings->linker.root;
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
					has_adapter(pool, backend, surroundings, oneapis);
		candidate.has_gpu =
			candidate.kernel.pci_gpus || candidate.kernel.has_control_device;
		candidate.has_driver = has_driver(pool, backend, &surroundings->linker);
		LIST_ADD(pool, candidates, candidate);
	}
	return candidates;
}

/* An adapter shows what somebody meant to use, where a GPU may be just the one for the display. */
static int evidence(const struct candidate *candidate)
{
	return 4 * candidate->has_adapter + 2 * candidate->has_gpu + candidate->has_driver;
}

const struct candidate *candidates_choose(struct candidates candidates,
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
