#include "node/place/unified.h"

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/place/ownership.h"

struct unified unified_open(const struct libdir *libdir)
{
	const struct oneapi *oneapi = &libdir->oneapi;
	struct unified unified = { libdir, folder_adopt(&libdir->folder, -1, ""), NULL, NULL };
	struct pool *pool = libdir->pool;

	if (oneapi->layout != ONEAPI_VERSIONED)
		return unified;

	const char *path =
		path_join(pool, oneapi->root, layout_unified_libdir(pool, oneapi->version));
	struct followed_path route = route_follow(&libdir->folder, libdir->run->system_root, path);

	if (route.folder.fd < 0 || text_equal(route.real, oneapi->library_directory))
		return unified;
	if (route_leaves(&route, oneapi->root)) {
		placement_warn(libdir->run,
			       "skipped %s: a link that another user can change leads out of %s",
			       path, oneapi->root);
		return unified;
	}
	unified.folder = route.folder;
	unified.real = route.real;
	unified.target = text_equal(route.real, path) ? layout_unified_target(pool, oneapi->version)
						      : oneapi->library_directory;
	return unified;
}

bool unified_exists(const struct unified *unified)
{
	return unified->folder.fd >= 0;
}

static struct names missing_links(const struct unified *unified, const char *file_name)
{
	const struct libdir *libdir = unified->libdir;
	const char *const all[] = { file_name, libdir->soname, libdir->link_name };
	struct names missing = { 0 };

	for (size_t i = 0; unified_exists(unified) && i < COUNT(all); i++)
		if (!folder_has(&unified->folder, all[i]))
			names_add(libdir->pool, &missing, all[i]);
	return missing;
}

bool unified_is_complete(const struct unified *unified, const char *file_name)
{
	return !missing_links(unified, file_name).count;
}

bool unified_is_foreign(const struct unified *unified, const char *file_name)
{
	const struct libdir *libdir = unified->libdir;
	struct pool *pool = libdir->pool;

	if (!unified_exists(unified))
		return false;

	const char *loaded = sysroot_real(pool, libdir->run->system_root,
					  path_join(pool, unified->real, libdir->soname));

	return loaded &&
	       !text_equal(loaded, path_join(pool, libdir->oneapi.library_directory, file_name));
}

void unified_add_links(const struct unified *unified, const char *file_name)
{
	struct names missing = missing_links(unified, file_name);

	FOR_EACH(name, missing)
		folder_add_link(&unified->folder, *name,
				path_join(unified->libdir->pool, unified->target, *name));
}

static struct names our_links(const struct unified *unified)
{
	struct names all = folder_list(&unified->folder, unified->libdir->link_name), ours = { 0 };
	struct pool *pool = unified->libdir->pool;

	FOR_EACH(name, all)
		if (folder_links_to(&unified->folder, *name,
				    path_join(pool, unified->target, *name)))
			names_add(pool, &ours, *name);
	return ours;
}

void unified_remove_links(const struct unified *unified)
{
	struct names links = our_links(unified);

	FOR_EACH(name, links)
		folder_remove(&unified->folder, *name);
}

void unified_remove_dangling_links(const struct unified *unified)
{
	const struct libdir *libdir = unified->libdir;
	struct names links = our_links(unified);

	FOR_EACH(name, links) {
		/* Such a link will lead to the foreign adapter again when that is put back. */
		bool is_waiting =
			folder_has(&libdir->folder, ownership_aside_name(libdir, *name)) &&
			libdir_has_runtime_files(libdir);

		if (!is_waiting && !folder_resolves(&libdir->folder, *name))
			folder_remove(&unified->folder, *name);
	}
}
