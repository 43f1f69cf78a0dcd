#include "node/place/coverage.h"

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/place/judgement.h"

/* The sorted names of the installed adapter packages that match a pattern. */
static struct names installed_packages(const struct placement *run, const char *pattern)
{
	struct pool *pool = run->pool;
	struct names records = sysroot_glob(pool, run->system_root, "/usr/lib",
					    path_join(pool, pattern, "provenance.json"));
	struct names packages = { 0 };

	FOR_EACH(record, records)
		names_add(pool, &packages, path_name(path_parent(pool, *record)));
	return packages;
}

static void note_backend(const struct libdir *libdir, const struct oneapi *oneapi,
			 const struct backend *backend, struct release_coverage *coverage)
{
	const struct placement *run = libdir->run;
	struct pool *pool = run->pool;
	const char *stem = text_format(pool, "%s-%s", run->profile->stem, backend->name);

	if (!installed_packages(run, text_format(pool, "%s-[0-9]*", stem)).count ||
	    backend_is_linked_in(backend, oneapi->version))
		return;
	if (oneapi_has_adapter(pool, run->system_root, oneapi, backend)) {
		coverage->adapters++;
		return;
	}

	struct names namesakes = installed_packages(
		run, text_format(pool, "*-%s-%s", backend->name, oneapi->version));
	const char *package = namesakes.count ? namesakes.items[0]
					      : text_format(pool, "%s-%s", stem, oneapi->version);

	if (!text_equal(package, run->profile->receipt.package))
		LIST_ADD(pool, coverage->missing,
			 { package, text_format(pool, "oneAPI %s in %s", oneapi->version,
						libdir->folder.path) });
}

static enum visit_outcome note_libdir(struct libdir *libdir, void *data)
{
	struct oneapi oneapi = libdir->oneapi;
	struct release_coverage *coverage = data;

	if (!oneapi.version)
		oneapi.version = judgement_of(libdir).release;
	if (!oneapi.version || !libdir_has_runtime_files(libdir))
		return VISIT_NOTHING_HERE;
	coverage->runtimes++;
	if (!names_has(libdir->run->profile->unavailable, oneapi.version))
		FOR_EACH(backend, backends)
			note_backend(libdir, &oneapi, *backend, coverage);
	return VISIT_DONE;
}

struct release_coverage coverage_survey(const struct placement *run, struct names roots)
{
	struct release_coverage coverage = { 0 };
	struct placement silent = *run;
	const struct libdir_search search = { note_libdir, &coverage, .every_release = true };

	silent.problems = &coverage.problems;
	libdir_visit_all(&silent, roots, search);
	return coverage;
}

void coverage_report(const struct placement *run, const struct release_coverage *coverage,
		     bool also_sync)
{
	struct names runtimes = { 0 }, packages = { 0 };
	struct pool *pool = run->pool;

	FOR_EACH(missing, coverage->missing) {
		if (!installed_packages(run, missing->package).count) {
			names_add_once(pool, &runtimes, missing->runtime);
			names_add_once(pool, &packages, missing->package);
		} else if (also_sync) {
			placement_warn(run, "no adapter for %s; run '%s sync'", missing->runtime,
				       missing->package);
		}
	}
	if (packages.count)
		placement_warn(run,
			       "no adapter for %s; programs there get no GPU until you install %s",
			       names_join(pool, runtimes, ", "), names_join(pool, packages, " "));
}

bool coverage_is_ours_to_report(const struct placement *run)
{
	const char *ours = run->profile->receipt.package, *reporter = ours;
	struct names packages =
		installed_packages(run, text_format(run->pool, "%s-*-[0-9]*", run->profile->stem));

	/* A package of --layout owned has no command. */
	FOR_EACH(package, packages)
		if (sysroot_is_file(run->system_root, path_join(run->pool, "/usr/sbin", *package)))
			reporter = *package;
	return text_equal(reporter, ours);
}
