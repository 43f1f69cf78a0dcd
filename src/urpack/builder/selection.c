#include "urpack/builder/selection.h"

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/schema.h"
#include "lib/oneapi/interface.h"
#include "urpack/model/release_status.h"

/* For an installed release that the manifest lacks: its tables and its UMF, and no source. */
static struct release measured_release(struct pool *pool, const struct oneapi *oneapi)
{
	struct loader_interface loader = interface_of_loader(pool, oneapi->loader, false);
	struct names directories = oneapi_library_path(pool, NULL, oneapi);
	struct release release = { .version = oneapi->version, .tables = loader.tables };

	/* A root keeps the UMF of each of its releases, and the newest comes first. */
	FOR_EACH(directory, directories) {
		const char *umf = path_find(pool, *directory, "libumf.so.[0-9]", NULL);

		if (umf) {
			release.umf_soname = path_name(umf);
			release.umf_version = text_capture(pool, path_real(pool, umf) ?: "",
							   "\\.so\\.([0-9]+\\.[0-9]+)[.0-9]*$");
			break;
		}
	}
	return release;
}

static bool find_installed(struct pool *pool, const char *root, struct selection *selection,
			   struct error *err)
{
	struct names configured = selection->manifest.package.oneapi_roots;

	selection->installed =
		root ? oneapi_find(pool, root)
		     : oneapi_search(pool, NULL, oneapi_places(pool, NULL, configured));
	/* A runtime that does not say its release counts only where the user named it. */
	if (root || !selection->installed.count)
		return !root || selection->installed.count ||
		       fail(err,
			    "name " ONEAPI_DEFAULT_ROOT
			    ", a compiler/YYYY.N directory or a conda prefix",
			    "no oneAPI runtime (libsycl) in %s", root);

	struct oneapis known = { 0 };

	FOR_EACH(oneapi, selection->installed)
		if (oneapi->version)
			LIST_ADD(pool, known, *oneapi);
	selection->installed = known;
	return true;
}

static const struct oneapi *find_active(struct pool *pool, struct oneapis installed)
{
	const struct oneapi *active = oneapi_active(pool);
	const char *libdir = active ? path_real(pool, active->library_directory) : NULL;

	FOR_EACH(oneapi, installed)
		if (libdir && text_equal(path_real(pool, oneapi->library_directory), libdir))
			return oneapi;
	return NULL;
}

/* NULL unless the manifest has a source for the runtime's release. */
static const struct release *buildable_release(const struct selection *selection,
					       const struct oneapi *oneapi)
{
	const struct release *row = releases_find(selection->manifest.releases, oneapi->version);

	return row && !row->unavailable ? row : NULL;
}

/*
 * The active release, else the newest installed one, of those that can be built. With none of them
 * the newest installed one, else the manifest's default.
 */
static bool default_release(const struct selection *selection, const struct release **release,
			    struct error *err)
{
	const char *newest = NULL;

	*release = selection->active ? buildable_release(selection, selection->active) : NULL;
	if (*release)
		return true;
	FOR_EACH(oneapi, selection->installed) {
		const struct release *row = buildable_release(selection, oneapi);

		if (oneapi->version && (!newest || version_compare(oneapi->version, newest) > 0))
			newest = oneapi->version;
		if (row && (!*release || version_compare(row->version, (*release)->version) > 0))
			*release = row;
	}
	if (*release && !text_equal((*release)->version, newest))
		log_warning("oneAPI %s is installed too, but the manifest has no source for it",
			    newest);
	if (!newest)
		*release = selection->manifest.default_release;
	return *release || manifest_release(&selection->manifest, newest, release, err) ||
	       fail_in(err, "the oneAPI installed here");
}

/* A root that the user named must serve one of the items. */
static bool check_root(struct pool *pool, const char *root, const struct selection *selection,
		       struct error *err)
{
	struct names held = { 0 }, wanted = { 0 };

	FOR_EACH(item, selection->items) {
		if (selection_runtime(selection, item->release))
			return true;
		names_add_once(pool, &wanted, item->release->version);
	}
	FOR_EACH(oneapi, selection->installed)
		names_add_once(pool, &held, oneapi->version);
	return fail(err, "choose its release with --oneapi, or name another --oneapi-root",
		    "%s holds oneAPI %s, not %s", root, names_join(pool, held, " and "),
		    names_join(pool, wanted, " or "));
}

static bool find_release(struct pool *pool, struct selection_request request,
			 struct selection *selection, const struct release **release,
			 struct error *err)
{
	const char *wanted = schema_oneapi_version(pool, request.version);

	if (manifest_release(&selection->manifest, request.version, release, err))
		return true;
	FOR_EACH(oneapi, selection->installed) {
		if (request.has_source && wanted && text_equal(oneapi->version, wanted)) {
			log_step("the manifest has no oneAPI %s, so it is measured in %s", wanted,
				 oneapi->prefix);
			*release = manifest_add_release(pool, &selection->manifest,
							measured_release(pool, oneapi));
			return true;
		}
	}
	err->usage = true;
	return false;
}

/* The manifest's items of that backend and release; either may be NULL. False if there are none. */
static bool add_listed(struct pool *pool, const struct backend *backend,
		       const struct release *release, struct selection *selection)
{
	size_t before = selection->items.count;

	FOR_EACH(item, selection->manifest.items)
		if ((!backend || item->backend == backend) &&
		    (!release || item->release == release))
			LIST_ADD(pool, selection->items, *item);
	return selection->items.count > before;
}

static void add_release(struct pool *pool, const struct backend *backend,
			const struct release *release, struct selection *selection)
{
	if (!add_listed(pool, backend, release, selection))
		LIST_ADD(pool, selection->items,
			 { .backend = backend ? backend : default_backend, .release = release });
}

static void add_all_releases(struct pool *pool, const struct backend *backend,
			     struct selection *selection)
{
	FOR_EACH(row, selection->manifest.releases) {
		struct error refusal;

		if (row->unavailable) {
			log_step("leaving out oneAPI %s: %s", row->version, row->unavailable);
			continue;
		}
		if (!release_is_pinned(row)) {
			log_warning("leaving out oneAPI %s, whose source is not pinned; "
				    "'urpack update --oneapi %s' pins it",
				    row->version, row->version);
			continue;
		}
		if (backend && !backend_check_release(backend, row->version, &refusal))
			log_step("leaving out a release: %s", refusal.cause);
		else
			add_release(pool, backend, row, selection);
	}
}

static bool add_named_releases(struct pool *pool, struct selection_request request,
			       struct selection *selection, struct error *err)
{
	struct names versions = names_split(pool, request.version, ","), added = { 0 };

	if (!versions.count)
		return fail_usage(err, "write it as 2025.3, or as 2025.3,2026.1",
				  "--oneapi names no release");
	if (versions.count > 1 && request.has_source)
		return fail_usage(err, "run it once for each release",
				  "one --source cannot serve several releases");
	FOR_EACH(version, versions) {
		const struct release *release;

		request.version = *version;
		if (!find_release(pool, request, selection, &release, err))
			return false;
		if (!names_has(added, release->version))
			add_release(pool, request.backend, release, selection);
		names_add(pool, &added, release->version);
	}
	return true;
}

static bool add_items(struct pool *pool, struct selection_request request,
		      struct selection *selection, struct error *err)
{
	const struct release *release;

	if (text_equal(request.version, SELECTION_ALL)) {
		add_all_releases(pool, request.backend, selection);
		return selection->items.count || fail(err, "pin one; 'urpack list' shows them",
						      "no release has a pinned source");
	}
	if (request.version)
		return add_named_releases(pool, request, selection, err);
	if (add_listed(pool, request.backend, NULL, selection))
		return true;
	selection->by_default = true;
	if (!default_release(selection, &release, err))
		return false;
	add_release(pool, request.backend, release, selection);
	return true;
}

bool selection_make(struct pool *pool, struct selection_request request,
		    struct selection *selection, struct error *err)
{
	if (!find_installed(pool, request.root, selection, err))
		return false;
	selection->active = find_active(pool, selection->installed);
	if (!add_items(pool, request, selection, err))
		return false;
	return !request.root || check_root(pool, request.root, selection, err);
}

const struct oneapi *selection_runtime(const struct selection *selection,
				       const struct release *release)
{
	if (selection->active && text_equal(selection->active->version, release->version))
		return selection->active;
	FOR_EACH(oneapi, selection->installed)
		if (!oneapi->version || text_equal(oneapi->version, release->version))
			return oneapi;
	return NULL;
}

struct items selection_others(struct pool *pool, const struct selection *selection)
{
	const struct item *chosen = selection->items.items;
	struct items others = { 0 };

	if (!selection->by_default || selection->installed.count)
		return others;
	FOR_EACH(row, selection->manifest.releases)
		if (row != chosen->release && release_is_pinned(row) && !row->unavailable)
			LIST_ADD(pool, others, { .backend = chosen->backend, .release = row });
	return others;
}
