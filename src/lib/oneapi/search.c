#include "lib/oneapi/search.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "lib/oneapi/interface.h"

const char *oneapi_signature(struct pool *pool, const char *library)
{
	AUTO_POOL struct pool scratch = { 0 };
	const char *signature = interface_of_loader(&scratch, library, false).signature;

	return signature ? text_copy(pool, signature) : NULL;
}

static void add_libdir(struct pool *pool, const char *system_root, struct oneapis *found,
		       const char *root, struct layout_libdir row)
{
	const char *libdir = path_join(pool, root, row.path);
	const char *prefix = path_parent(pool, libdir);
	const char *real = sysroot_real(pool, system_root, libdir);

	if (!real)
		return;
	FOR_EACH(known, *found)
		if (text_equal(sysroot_real(pool, system_root, known->library_directory), real))
			return;
	LIST_ADD(pool, *found,
		 {
			 .layout = row.layout,
			 .version = row.layout == ONEAPI_VERSIONED ? path_name(prefix) : NULL,
			 .root = root,
			 .prefix = prefix,
			 .library_directory = libdir,
			 .loader = path_join(pool, libdir, LOADER_NAME),
		 });
}

static void add_release(struct pool *pool, const char *system_root, struct oneapis *found,
			const char *root, const char *release)
{
	add_libdir(
		pool, system_root, found, root,
		(struct layout_libdir){ ONEAPI_VERSIONED, layout_versioned_libdir(pool, release) });
}

/* The root of ROOT/compiler/YYYY.N, or of ROOT/YYYY.N, which only links there. Else NULL. */
static const char *root_of_release(struct pool *pool, const char *system_root, const char *place)
{
	const char *root = layout_root_of(pool, place), *release = path_name(place);

	if (!text_equal(root, place))
		return root;
	if (!text_matches(release, LAYOUT_RELEASE_NAME))
		return NULL;
	root = path_parent(pool, place);

	const char *libdir = path_join(pool, root, layout_versioned_libdir(pool, release));

	return sysroot_real(pool, system_root, libdir) ? root : NULL;
}

static void add_place(struct pool *pool, const char *system_root, struct oneapis *found,
		      const char *place)
{
	const char *root = root_of_release(pool, system_root, place);

	if (root) {
		add_release(pool, system_root, found, root, path_name(place));
		return;
	}

	struct names prefixes = sysroot_glob(pool, system_root, place, LAYOUT_RELEASES "/*");
	struct layout_libdirs rows = layout_libdirs(pool, LAYOUT_ANY_VERSION);
	bool is_redist = text_equal(path_name(place), LAYOUT_REDIST);

	FOR_EACH(prefix, prefixes)
		if (text_matches(path_name(*prefix), LAYOUT_RELEASE_NAME))
			add_release(pool, system_root, found, place, path_name(*prefix));
	FOR_EACH(row, rows) {
		if (row->layout == ONEAPI_REDIST && is_redist)
			add_libdir(pool, system_root, found, path_parent(pool, place), *row);
		else if (row->layout != ONEAPI_VERSIONED)
			add_libdir(pool, system_root, found, place, *row);
	}
}

struct oneapis oneapi_libdirs(struct pool *pool, const char *system_root, struct names places)
{
	struct oneapis found = { 0 };

	FOR_EACH(place, places) {
		const char *real = sysroot_real(pool, system_root, *place);

		if (real)
			add_place(pool, system_root, &found, real);
	}
	return found;
}

struct oneapis oneapi_search(struct pool *pool, const char *system_root, struct names places)
{
	struct oneapis libdirs = oneapi_libdirs(pool, system_root, places), found = { 0 };

	FOR_EACH(oneapi, libdirs) {
		const char *loader = sysroot_outside(pool, system_root, oneapi->loader);

		if (!loader || !path_is_file(loader))
			continue;
		if (!oneapi->version)
			oneapi->version = oneapi_signature(pool, loader);
		LIST_ADD(pool, found, *oneapi);
	}
	return found;
}

struct oneapis oneapi_find(struct pool *pool, const char *path)
{
	struct names places = { 0 };

	names_add(pool, &places, path);
	return oneapi_search(pool, NULL, places);
}

const struct oneapi *oneapi_active(struct pool *pool)
{
	struct oneapis found = oneapi_search(pool, NULL, oneapi_active_places(pool));

	return found.count ? found.items : NULL;
}

struct names oneapi_library_path(struct pool *pool, const char *system_root,
				 const struct oneapi *oneapi)
{
	struct names path = { 0 };

	names_add(pool, &path, oneapi->library_directory);
	if (oneapi->layout == ONEAPI_FLAT)
		return path;
	for (enum layout_component component = 0; component < COMPONENT_COUNT; component++) {
		const char *pattern = layout_component_libdir(pool, component, LAYOUT_ANY_VERSION);
		struct names found = sysroot_glob(pool, system_root, oneapi->root, pattern);

		for (size_t newest = found.count; newest--;)
			names_add(pool, &path, found.items[newest]);
	}
	return path;
}

const char *oneapi_function_file(struct pool *pool, const struct oneapi *oneapi)
{
	return path_find(pool, oneapi->prefix, "include/ur_api_funcs.def",
			 "include/*/ur_api_funcs.def", NULL);
}

const char *oneapi_umf_library(struct pool *pool, const struct oneapi *oneapi, const char *soname,
			       const char *version)
{
	const char *name = soname ? soname : "libumf.so.[0-9]";
	const char *beside = path_find(pool, oneapi->library_directory, name, NULL);

	if (beside)
		return beside;

	const char *libdir =
		layout_component_libdir(pool, COMPONENT_UMF, version ?: LAYOUT_ANY_VERSION);
	struct names found = path_glob(pool, oneapi->root, path_join(pool, libdir, name));
	const char *newest = NULL;

	FOR_EACH(path, found)
		if (path_is_file(*path) && (!newest || strverscmp(*path, newest) > 0))
			newest = *path;
	return newest;
}
