#include "urpack/pack/scripts/scripts.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "lib/oneapi/layout.h"
#include "lib/oneapi/places.h"
#include "urpack/pack/scripts/place_program.h"

/* Directories that most packages write into. */
#define SHARED_DIRECTORY "^(/opt|/usr|/usr/local)?$"

enum {
	/* dpkg watches only whole names. oneAPI 2026 has libsycl.so.9, and a year adds one. */
	LAST_WATCHED_LIBSYCL = 12
};

/* Without its first line, which only names its shell. */
static const char *rpm_script(const char *path)
{
	return strchr(asset_text(path), '\n') + 1;
}

static void watch_runtime_files(struct pool *pool, struct names *paths, const char *libdir)
{
	names_add_once(pool, paths, path_join(pool, libdir, LOADER_NAME));
	for (long number = strtol(LIBSYCL_FIRST_NUMBER, NULL, 10); number <= LAST_WATCHED_LIBSYCL;
	     number++)
		names_add_once(pool, paths,
			       text_format(pool, "%s/" LIBSYCL_STEM "%ld", libdir, number));
}

static void watch_libdirs(struct pool *pool, struct names *paths, const char *root,
			  const char *release)
{
	struct layout_libdirs libdirs = layout_libdirs(pool, release);

	names_add_once(pool, paths, path_join(pool, root, LAYOUT_RELEASES));
	names_add_once(pool, paths, path_join(pool, root, layout_unified_libdir(pool, release)));
	FOR_EACH(libdir, libdirs) {
		const char *path = path_join(pool, root, libdir->path);

		if (libdir->layout == ONEAPI_FLAT)
			watch_runtime_files(pool, paths, path);
		else if (libdir->layout != ONEAPI_VERSIONED)
			names_add_once(pool, paths, path);
	}
}

/* All of the root: other releases arrive there, and so do toolkits that make the unified layout. */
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

static struct names trigger_paths(struct pool *pool, struct names roots, const char *release)
{
	struct names paths = { 0 };

	FOR_EACH(root, roots)
		watch_root(pool, &paths, *root, release);
	/* An admin may ship its list of roots in a package of its own. */
	names_add_once(pool, &paths, path_parent(pool, ONEAPI_ROOTS_FILE));
	return paths;
}

bool scripts_render(struct pool *pool, const struct package *package, struct scripts *scripts,
		    struct error *err)
{
	const char *release = package->id.oneapi_version;
	const struct template_value values[] = {
		{ "PACKAGE", package->id.name, NULL },
		{ "VERSION", package_full_version(pool, package), NULL },
		{ "SUFFIX",
		  text_format(pool, "-%s-%s", package->artifact->item.backend->name, release),
		  NULL },
		{ 0 },
	};
	const struct {
		const char *text;
		const char **filled;
	} templates[] = {
		{ rpm_script("specs/hooks/rpm-post.sh"), &scripts->rpm_post },
		{ rpm_script("specs/hooks/rpm-postun.sh"), &scripts->rpm_postun },
		{ rpm_script("specs/hooks/rpm-trigger.sh"), &scripts->rpm_trigger },
		{ rpm_script("specs/hooks/rpm-transaction.sh"), &scripts->rpm_transaction_trigger },
		{ asset_text("specs/hooks/deb-postinst.sh"), &scripts->deb_postinst },
		{ asset_text("specs/hooks/deb-postrm.sh"), &scripts->deb_postrm },
	};

	*scripts = (struct scripts){ 0 };
	for (size_t i = 0; i < COUNT(templates); i++)
		if (!template_fill(pool, templates[i].text, escape_shell, values,
				   templates[i].filled, err))
			return false;
	scripts->trigger_paths = trigger_paths(pool, package->settings->oneapi_roots, release);
	return place_program_for_package(pool, package, &scripts->command, err);
}
