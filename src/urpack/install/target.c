/* The one runtime that `urpack install` serves. */
#include "urpack/install/install.h"

#include "lib/base/path.h"
#include "lib/base/template.h"

static const struct item *item_for(const struct selection *selection, const struct oneapi *oneapi)
{
	FOR_EACH(item, selection->items)
		if (!oneapi->version || text_equal(item->release->version, oneapi->version))
			return item;
	return NULL;
}

static bool is_same_directory(const char *one, const char *other)
{
	AUTO_POOL struct pool pool = { 0 };

	return text_equal(path_real(&pool, one), path_real(&pool, other));
}

/* Of the first root: what its link "latest" names, else its newest release, else its first. */
static const struct oneapi *default_of(struct pool *pool, struct oneapis candidates)
{
	const struct oneapi *best = candidates.items;
	const char *latest = path_join(pool, best->root, LAYOUT_LATEST);

	FOR_EACH(oneapi, candidates) {
		if (oneapi->layout != ONEAPI_VERSIONED || !text_equal(oneapi->root, best->root))
			continue;
		if (is_same_directory(oneapi->prefix, latest))
			return oneapi;
		if (version_compare(oneapi->version, best->version ?: "0") > 0)
			best = oneapi;
	}
	return best;
}

static bool choose_runtime(struct pool *pool, bool release_named, bool root_named,
			   const struct selection *selection, const struct oneapi **chosen,
			   struct error *err)
{
	const struct oneapi *active = oneapi_active(pool);
	struct oneapis candidates = { 0 };

	/* Serving another runtime instead would not help: the user's programs load this one. */
	if (active && !active->version && !root_named)
		return fail(err,
			    text_format(pool, "give --oneapi YYYY.N and --oneapi-root %s",
					shell_word(pool, active->prefix)),
			    "the runtime in use, in %s, does not say its release",
			    active->library_directory);
	FOR_EACH(oneapi, selection->installed) {
		if (release_named && !item_for(selection, oneapi))
			continue;
		if (oneapi == selection->active) {
			*chosen = oneapi;
			return true;
		}
		LIST_ADD(pool, candidates, *oneapi);
	}
	if (!candidates.count) {
		struct names places =
			oneapi_places(pool, NULL, selection->manifest.package.oneapi_roots);

		return fail(err, "load or activate it first, or name it with --oneapi-root",
			    "no oneAPI %s%sruntime in %s",
			    release_named ? selection->items.items[0].release->version : "",
			    release_named ? " " : "", names_join(pool, places, ", "));
	}
	*chosen = default_of(pool, candidates);
	return true;
}

bool target_choose(struct pool *pool, bool release_named, bool root_named,
		   struct selection *selection, struct error *err)
{
	const struct oneapi *oneapi;

	if (!choose_runtime(pool, release_named, root_named, selection, &oneapi, err))
		return false;

	const struct item *listed = item_for(selection, oneapi);
	struct item item = { .backend = selection->items.items[0].backend };

	if (listed)
		item = *listed;
	else if (!manifest_release(&selection->manifest, oneapi->version, &item.release, err))
		return fail_in(err, "the runtime in %s", oneapi->library_directory);
	selection->installed = (struct oneapis){ pool_copy(pool, oneapi, sizeof(*oneapi)), 1 };
	selection->active = NULL;
	selection->items = (struct items){ pool_copy(pool, &item, sizeof(item)), 1 };
	return true;
}

bool target_check_access(struct pool *pool, const struct selection *selection, const char *prefix,
			 struct error *err)
{
	const struct oneapi *oneapi = selection->installed.items;
	const char *wheel =
		prefix ? NULL
		       : oneapi_adapter_wheel(pool, NULL, oneapi, selection->items.items->backend);
	const char *directory = prefix ? path_absolute(pool, prefix) : oneapi->library_directory;
	const char *remedy =
		"give --prefix DIR, which leaves oneAPI alone, or run this as its owner";

	if (wheel)
		return fail(err,
			    text_format(pool, "keep it, or run 'pip uninstall %s' first", wheel),
			    "the adapter in %s belongs to pip's package %s, and is left as it is",
			    directory, wheel);
	if (prefix)
		remedy = "give --prefix a directory of your own";
	while (access(directory, F_OK) < 0 && !text_equal(directory, "/"))
		directory = path_parent(pool, directory);
	/* The slash refuses a file. */
	if (access(path_join(pool, directory, ""), W_OK | X_OK) < 0)
		return fail(err, remedy, "cannot write in %s: %m", directory);
	return true;
}

const char *target_place(struct pool *pool, const struct oneapi *oneapi)
{
	/* Where the prefix is a link, only the root leads to the unified layout as well. */
	bool is_linked = !text_equal(path_real(pool, oneapi->prefix), oneapi->prefix);

	return is_linked ? oneapi->root : oneapi->prefix;
}
