#include "lib/oneapi/layout.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"

const char *layout_name(enum oneapi_layout layout)
{
	static const char *const names[] = {
		[ONEAPI_VERSIONED] = "versioned",
		[ONEAPI_REDIST] = "redist",
		[ONEAPI_FLAT] = "flat",
	};

	return names[layout];
}

struct layout_libdirs layout_libdirs(struct pool *pool, const char *release)
{
	const struct layout_libdir rows[] = {
		{ ONEAPI_VERSIONED, layout_versioned_libdir(pool, release) },
		{ ONEAPI_REDIST, LAYOUT_REDIST "/lib" },
		{ ONEAPI_FLAT, "lib" },
		{ ONEAPI_FLAT, "lib64" },
	};

	return (struct layout_libdirs){ pool_copy(pool, rows, sizeof(rows)), COUNT(rows) };
}

const char *layout_versioned_libdir(struct pool *pool, const char *release)
{
	return text_format(pool, LAYOUT_RELEASES "/%s/lib", release);
}

const char *layout_unified_libdir(struct pool *pool, const char *release)
{
	return text_format(pool, "%s/lib", release);
}

const char *layout_unified_target(struct pool *pool, const char *release)
{
	return text_format(pool, "../../%s", layout_versioned_libdir(pool, release));
}

const char *layout_component_libdir(struct pool *pool, enum layout_component component,
				    const char *version)
{
	static const char *const names[] = { [COMPONENT_UMF] = "umf", [COMPONENT_TCM] = "tcm" };

	return text_format(pool, "%s/%s/lib", names[component], version);
}

const char *layout_search_path(struct pool *pool, const char *release, const char *umf_version)
{
	/*
	 * The step through RELEASE fails anywhere but in a oneAPI root. Without it, the adapter in
	 * /scratch/USER/venv/lib would load what anybody put into /scratch/umf.
	 */
	const char *root = text_format(pool, "$ORIGIN/../../%s/../..", release);
	struct names path = { 0 };

	names_add(pool, &path, "$ORIGIN");
	/* Its own UMF first: "latest" may be that of an older release. */
	if (umf_version)
		names_add(pool, &path,
			  path_join(pool, root,
				    layout_component_libdir(pool, COMPONENT_UMF, umf_version)));
	for (enum layout_component component = 0; component < COMPONENT_COUNT; component++)
		names_add(
			pool, &path,
			path_join(pool, root, layout_component_libdir(pool, component, "latest")));
	return names_join(pool, path, ":");
}

const char *layout_libsycl(struct pool *pool, const char *system_root, const char *directory)
{
	struct names files = sysroot_glob(pool, system_root, directory, LIBSYCL_STEM "*");
	const char *best = NULL, *highest = LIBSYCL_FIRST_NUMBER;

	FOR_EACH(file, files) {
		const char *number = path_name(*file) + strlen(LIBSYCL_STEM);

		if (text_matches(number, "^[0-9]+$") && version_compare(number, highest) >= 0 &&
		    sysroot_is_file(system_root, *file)) {
			best = *file;
			highest = number;
		}
	}
	return best;
}

const char *layout_prefix_of(struct pool *pool, const char *libdir)
{
	const char *name = path_name(libdir);
	bool is_lib = text_equal(name, "lib") || text_equal(name, "lib64");

	return is_lib ? path_parent(pool, libdir) : libdir;
}

const char *layout_root_of(struct pool *pool, const char *path)
{
	const char *parent = path_parent(pool, path);

	if (text_matches(path_name(path), LAYOUT_RELEASE_NAME) &&
	    text_equal(path_name(parent), LAYOUT_RELEASES))
		return path_parent(pool, parent);
	return path;
}
