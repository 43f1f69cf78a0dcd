#include "node/place/libdir.h"

#include "lib/base/path.h"
#include "lib/base/text.h"

struct libdir libdir_describe(struct placement *run, const struct oneapi_candidate *candidate,
			      const struct followed_path *route)
{
	const struct backend *backend = run->profile->backend;
	struct pool *pool = route->folder.pool;
	struct libdir libdir = {
		.run = run,
		.pool = pool,
		.folder = route->folder,
		.oneapi = oneapi_describe(run->pool, run->system_root, candidate),
		.soname = backend_soname(pool, backend),
		.link_name = text_format(pool, "libur_adapter_%s.so", backend->name),
		.hidden = text_format(pool, ".oneapi-ur-%s.", backend->name),
		.receipt_name = receipt_file_name(pool, backend),
	};

	libdir.oneapi.library_directory = text_copy(run->pool, route->real);
	return libdir;
}

bool libdir_has_runtime_files(const struct libdir *libdir)
{
	return libdir->oneapi.libsycl || folder_has(&libdir->folder, LOADER_NAME);
}

bool libdir_has_our_files(const struct libdir *libdir)
{
	/* The receipt by name, as the directory may be one that we can enter and not list. */
	return folder_list(&libdir->folder, libdir->hidden).count ||
	       folder_has(&libdir->folder, libdir->receipt_name);
}

struct tour {
	struct placement *run;
	struct libdir_search search;
	struct visit_tally tally;
	struct names failures; /* several libdirs can lie behind one closed directory */
};

static void count_failure(struct tour *tour, const char *message)
{
	struct pool *pool = tour->run->pool;

	if (!message || names_has(tour->failures, message))
		return;
	names_add(pool, &tour->failures, text_copy(pool, message));
	placement_warn(tour->run, "%s", message);
	tour->tally.failed++;
}

static void visit_route(struct tour *tour, const struct oneapi_candidate *candidate,
			const struct followed_path *route)
{
	struct visit_tally *tally = &tour->tally;

	if (route->folder.fd < 0 || names_has(tally->visited, route->real))
		return;

	struct libdir libdir = libdir_describe(tour->run, candidate, route);
	bool has_our_files = libdir_has_our_files(&libdir);

	if (folder_has_failed(&libdir.folder) ||
	    !(has_our_files || libdir_has_runtime_files(&libdir)))
		return;
	if (route_leaves(route, candidate->root)) {
		folder_fail(&libdir.folder,
			    "skipped %s: a link that another user can change leads out of %s",
			    oneapi_candidate_path(libdir.pool, candidate), candidate->root);
		return;
	}
	names_add(tour->run->pool, &tally->visited, libdir.oneapi.library_directory);

	enum visit_outcome outcome = tour->search.visit(&libdir, tour->search.data);

	if (folder_has_failed(&libdir.folder))
		return;
	if (outcome == VISIT_DONE && !tally->done++)
		tally->first = libdir.oneapi;
	tally->left_alone += outcome == VISIT_LEFT_ALONE;
	tally->failed += outcome == VISIT_FAILED;
}

static void visit_candidate(struct tour *tour, const struct oneapi_candidate *candidate)
{
	AUTO_POOL struct pool pool = { 0 };
	struct first_failure failure = { 0 };
	const struct folder job = { .pool = &pool, .failure = &failure };
	struct followed_path route =
		route_follow(&job, tour->run->system_root, oneapi_candidate_path(&pool, candidate));

	visit_route(tour, candidate, &route);
	count_failure(tour, failure.message);
}

static void visit_root(struct tour *tour, const char *root)
{
	AUTO_POOL struct pool pool = { 0 };
	const struct placement *run = tour->run;
	struct first_failure failure = { 0 };
	const struct folder job = { .pool = &pool, .failure = &failure };
	struct followed_path route = route_follow(&job, run->system_root, root);

	if (route.folder.fd >= 0 && !route_is_owners(&route))
		folder_fail(&job,
			    "skipped %s: it is reached by a link that another user can change",
			    root);
	count_failure(tour, failure.message);
	if (route.folder.fd < 0 || failure.message)
		return;

	const char *release =
		tour->search.every_release ? NULL : run->profile->receipt.oneapi_version;
	struct oneapi_candidates candidates = oneapi_candidates_at(
		run->pool, run->system_root, text_copy(run->pool, route.real), release);

	FOR_EACH(candidate, candidates)
		visit_candidate(tour, candidate);
}

struct visit_tally libdir_visit_all(struct placement *run, struct names roots,
				    struct libdir_search search)
{
	struct tour tour = { .run = run, .search = search };

	FOR_EACH(root, roots)
		visit_root(&tour, *root);
	return tour.tally;
}

const char *libdir_first_root(struct placement *run, struct names roots, libdir_visitor *visit,
			      struct oneapi *found)
{
	FOR_EACH(root, roots) {
		struct visit_tally tally = libdir_visit_all(
			run, (struct names){ root, 1 }, (struct libdir_search){ .visit = visit });

		*found = tally.first;
		if (tally.done)
			return *root;
	}
	return NULL;
}

static const char *note_on_root(struct pool *pool, const char *system_root, const char *root)
{
	struct first_failure failure = { 0 };
	const struct folder job = { .pool = pool, .failure = &failure };
	struct followed_path route = route_follow(&job, system_root, root);
	struct names releases = { 0 };

	if (route.folder.fd < 0)
		return failure.message ? " (no permission)" : " (not found)";

	struct oneapi_candidates candidates =
		oneapi_candidates_at(pool, system_root, route.real, NULL);

	FOR_EACH(candidate, candidates) {
		if (!candidate->release)
			continue;
		route = route_follow(&job, system_root, oneapi_candidate_path(pool, candidate));
		/* Any libsycl counts here, even one from before there were adapters. */
		if (folder_list(&route.folder, LIBSYCL_STEM).count ||
		    folder_has(&route.folder, LOADER_NAME))
			names_add(pool, &releases, candidate->release);
	}
	return releases.count ? text_format(pool, " (has %s)", names_join(pool, releases, " "))
			      : "";
}

const char *libdir_describe_roots(const struct placement *run, struct names roots)
{
	struct names parts = { 0 };

	FOR_EACH(root, roots) {
		AUTO_POOL struct pool scratch = { 0 };
		const char *note = note_on_root(&scratch, run->system_root, *root);

		names_add(run->pool, &parts, text_format(run->pool, "%s%s", *root, note));
	}
	return names_join(run->pool, parts, ", ");
}
