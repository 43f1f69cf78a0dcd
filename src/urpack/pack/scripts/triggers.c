#include "urpack/pack/scripts/triggers.h"

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/oneapi/layout.h"
#include "lib/oneapi/places.h"

/* Directories that most packages write into. */
#define SHARED_DIRECTORY "^(/opt|/usr|/usr/local)?$"

static void watch_libdirs(struct pool *pool, struct names *paths, const char *root,
			  const char *release)
{
	struct layout_libdirs libdirs = layout_libdirs(pool, release);

	names_add_once(pool, paths, path_join(pool, root, LAYOUT_RELEASES));
	names_add_once(pool, paths, path_join(pool, root, layout_view(pool, release)));
	FOR_EACH(libdir, libdirs) {
		const char *path = path_join(pool, root, libdir->path);

		if (libdir->layout == ONEAPI_FLAT)
			names_add_once(pool, paths, path_join(pool, path, LOADER_NAME));
		else if (libdir->layout != ONEAPI_VERSIONED)
			names_add_once(pool, paths, path);
	}
}

/* All of the root: other releases arrive there, and so do toolkits whose scripts make the view. */
static void watch_root(struct pool *pool, struct names *paths, const char *root,
		       const char *release)
{
	struct names parts = names_split(pool, root, "/");
	const char *plain = "";

	FOR_EACH(part, parts) {
		if (text_matches(*part, "^[A-Za-z0-9._+-]+$")) {
			plain = text_format(pool, "%s/%s", plain, *part);
			continue;
		}
		/* dpkg cannot watch a name with a space or outside ASCII: watch above it. */
		if (*plain)
			names_add_once(pool, paths, plain);
		else
			log_warning("no package trigger can watch %s; run the package's sync "
				    "command after oneAPI changes there",
				    root);
		return;
	}
	if (text_matches(plain, SHARED_DIRECTORY))
		watch_libdirs(pool, paths, plain, release);
	else
		names_add_once(pool, paths, plain);
}

struct names triggers_paths(struct pool *pool, struct names roots, const char *release)
{
	struct names paths = { 0 };

	FOR_EACH(root, roots)
		watch_root(pool, &paths, *root, release);
	/* An admin may ship its list of roots in a package of its own. */
	names_add_once(pool, &paths, path_parent(pool, ONEAPI_ROOTS_FILE));
	return paths;
}
