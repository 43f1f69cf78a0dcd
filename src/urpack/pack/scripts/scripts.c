#include "urpack/pack/scripts/scripts.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "lib/host/elf.h"
#include "lib/oneapi/layout.h"
#include "lib/oneapi/places.h"
#include "urpack/io/digest.h"

#define CORE_PARTS "settings trees roots runtime lock receipt place reconcile"

/* Directories that most packages write into. */
#define SHARED_DIRECTORY "^(/opt|/usr|/usr/local)?$"

enum {
	/* Bytes by which a damaged copy of an adapter is recognised. The build id is among them. */
	START_SIZE = 1024,
	/* dpkg watches only whole names. oneAPI 2026 has libsycl.so.9, and a year adds one. */
	LAST_WATCHED_LIBSYCL = 12
};

/* The built-in NAME.sh without its first line, which only names its shell. */
static const char *scripts_part(struct pool *pool, const char *name)
{
	return strchr(asset_text(text_format(pool, "%s.sh", name)), '\n') + 1;
}

static const char *libdir_paths(struct pool *pool, const char *release)
{
	struct layout_libdirs libdirs = layout_libdirs(pool, release);
	struct names paths = { 0 };

	FOR_EACH(libdir, libdirs)
		names_add(pool, &paths, libdir->path);
	return names_join(pool, paths, " ");
}

static const char *start_hash(struct pool *pool, struct bytes library)
{
	if (library.size > START_SIZE)
		library.size = START_SIZE;
	return digest_of(pool, library);
}

/* The releases that no manifest can offer a package for. */
static bool unavailable_releases(struct pool *pool, const char **versions, struct error *err)
{
	struct manifest built_in;
	struct names names = { 0 };

	if (!manifest_load(pool, NULL, &built_in, err))
		return false;
	FOR_EACH(release, built_in.releases)
		if (release->unavailable)
			names_add(pool, &names, release->version);
	*versions = names_join(pool, names, " ");
	return true;
}

/* Joins the parts, which are named as in src/hooks/core, and fills their holes. */
static bool fill_parts(struct pool *pool, const char *parts, const struct artifact *artifact,
		       const struct package_settings *settings, const char **filled,
		       struct error *err)
{
	const struct item item = artifact->item;
	const char *release = item.release->version;
	const char *umf_version = item.release->umf_version;
	bool verified = json_is_true(json_object_get(artifact->layout, "verified"));
	const struct template_value values[] = {
		{ "PACKAGE", item_package_name(pool, settings, item), NULL },
		{ "BACKEND", item.backend->name, NULL },
		{ "RELEASE", release, NULL },
		{ "FILE", artifact->file_name, NULL },
		{ "SHA256", artifact->sha256, NULL },
		{ "ELF_MACHINE", text_format(pool, "%u", artifact->arch->elf_machine), NULL },
		{ "TABLES", names_join(pool, artifact->tables, " "), NULL },
		{ "START_SHA256", start_hash(pool, artifact->library), NULL },
		{ "START_SIZE", text_format(pool, "%d", START_SIZE), NULL },
		{ "GUARDED", artifact->guarded ? "1" : "", NULL },
		{ "VERIFIED", verified ? "1" : "", NULL },
		{ "LOADER_MAKER", artifact->loader, NULL },
		{ "ROOTS", names_join(pool, settings->oneapi_roots, "\n"), NULL },
		{ "UMF_SONAME", artifact->umf_soname ?: "", NULL },
		{ "LOADER", LOADER_NAME, NULL },
		{ "LIBSYCL_STEM", LIBSYCL_STEM, NULL },
		{ "LIBSYCL_FIRST_NUMBER", LIBSYCL_FIRST_NUMBER, NULL },
		{ "ROOTS_FILE", ONEAPI_ROOTS_FILE, NULL },
		{ "DEFAULT_ROOT", ONEAPI_DEFAULT_ROOT, NULL },
		{ "CLUES", names_join(pool, oneapi_clues(pool, false), " "), NULL },
		{ "ACTIVE_CLUES", names_join(pool, oneapi_clues(pool, true), " "), NULL },
		{ "RELEASES", LAYOUT_RELEASES, NULL },
		{ "REDIST", LAYOUT_REDIST, NULL },
		{ "LIBDIRS", libdir_paths(pool, release), NULL },
		{ "VERSIONED_LIBDIR", layout_versioned_libdir(pool, release), NULL },
		{ "ANY_VERSIONED_LIBDIR", layout_versioned_libdir(pool, LAYOUT_ANY_VERSION), NULL },
		{ "VIEW", layout_view(pool, release), NULL },
		{ "VIEW_TARGET", layout_view_target(pool, release), NULL },
		{ "UMF_LIBDIR",
		  umf_version ? layout_component_libdir(pool, COMPONENT_UMF, umf_version) : "",
		  NULL },
		{ "ANY_UMF_LIBDIR",
		  layout_component_libdir(pool, COMPONENT_UMF, LAYOUT_ANY_VERSION), NULL },
		{ "ANY_TCM_LIBDIR",
		  layout_component_libdir(pool, COMPONENT_TCM, LAYOUT_ANY_VERSION), NULL },
		{ 0 },
	};
	const char *soname = backend_soname(pool, item.backend);
	struct names names = names_split(pool, parts, " "), texts = { 0 };

	/* A receipt can claim no other name. */
	if (!text_matches(artifact->file_name,
			  text_format(pool, "^%s\\.[A-Za-z0-9._+-]+$", soname)))
		return fail(err, text_format(pool, "name it like %s.12.0", soname),
			    "an adapter cannot be placed as '%s'", artifact->file_name);
	FOR_EACH(name, names)
		names_add(pool, &texts,
			  scripts_part(pool, text_format(pool, "src/hooks/core/%s", *name)));
	return template_fill(pool, names_join(pool, texts, "\n"), escape_shell, values, filled,
			     err);
}

/* Packages go without the search, as a hook has no business in anybody's home directory. */
bool scripts_placement(struct pool *pool, const struct artifact *artifact,
		       const struct package_settings *settings, const char **placement,
		       struct error *err)
{
	return fill_parts(pool, CORE_PARTS " search", artifact, settings, placement, err);
}

/* The adapter's own search path, each directory relative to the adapter's, and on a line. */
static const char *relative_search_path(struct pool *pool, const struct artifact *artifact)
{
	struct names directories = { 0 };
	struct elf_facts elf;
	struct error no_library; /* as in an installer that only uninstalls */

	if (!elf_inspect(pool, artifact->file_name, artifact->library, &elf, &no_library))
		return "";

	struct names entries = elf.runpath.count ? elf.runpath : elf.rpath;

	FOR_EACH(entry, entries)
		if (text_starts(*entry, "$ORIGIN/"))
			names_add(pool, &directories, *entry + strlen("$ORIGIN/"));
	return names_join(pool, directories, "\n");
}

bool scripts_installer(struct pool *pool, const struct artifact *artifact,
		       const struct package_settings *settings, const struct installer_facts *facts,
		       const char **installer, struct error *err)
{
	struct template_value values[] = {
		{ "PLACEMENT", NULL, escape_nothing },
		{ "PREFIX_FUNCTIONS", scripts_part(pool, "src/hooks/installer-prefix"),
		  escape_nothing },
		{ "ARCHIVE_SHA256", facts->archive_sha256, NULL },
		{ "GLIBC_FLOOR", artifact->floors.glibc ?: "", NULL },
		{ "SEARCH_PATH", relative_search_path(pool, artifact), NULL },
		{ "MODULE", facts->module, NULL },
		{ "PREFIX_FILES", names_join(pool, facts->prefix_files, " "), NULL },
		{ 0 },
	};

	return scripts_placement(pool, artifact, settings, &values[0].value, err) &&
	       template_fill(pool, asset_text("src/hooks/installer.sh"), escape_shell, values,
			     installer, err);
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
	names_add_once(pool, paths, path_join(pool, root, layout_view(pool, release)));
	FOR_EACH(libdir, libdirs) {
		const char *path = path_join(pool, root, libdir->path);

		if (libdir->layout == ONEAPI_FLAT)
			watch_runtime_files(pool, paths, path);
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

static struct names trigger_paths(struct pool *pool, struct names roots, const char *release)
{
	struct names paths = { 0 };

	FOR_EACH(root, roots)
		watch_root(pool, &paths, *root, release);
	/* An admin may ship its list of roots in a package of its own. */
	names_add_once(pool, &paths, path_parent(pool, ONEAPI_ROOTS_FILE));
	return paths;
}

bool scripts_render(struct pool *pool, const struct artifact *artifact,
		    const struct package_settings *settings, struct scripts *scripts,
		    struct error *err)
{
	enum {
		PLACEMENT,
		UNAVAILABLE,
		COMMAND
	};
	struct template_value values[] = {
		[PLACEMENT] = { "PLACEMENT", NULL, escape_nothing },
		[UNAVAILABLE] = { "UNAVAILABLE", NULL, NULL },
		[COMMAND] = { "COMMAND", NULL, escape_nothing },
		{ "PACKAGE", item_package_name(pool, settings, artifact->item), NULL },
		{ "STEM", settings->name, NULL },
		{ "BACKENDS", names_join(pool, names_split(pool, backend_names, "|"), " "), NULL },
		{ 0 },
	};
	/* The first is part of the hooks that follow it. */
	const struct {
		const char *text;
		const char **filled;
	} templates[] = {
		{ scripts_part(pool, "specs/hooks/hook-command"), &values[COMMAND].value },
		{ scripts_part(pool, "specs/hooks/postinst"), &scripts->rpm_post },
		{ scripts_part(pool, "specs/hooks/postrm"), &scripts->rpm_postun },
		{ scripts_part(pool, "specs/hooks/hook-trigger"), &scripts->rpm_trigger },
		{ scripts_part(pool, "specs/hooks/hook-transaction"),
		  &scripts->rpm_transaction_trigger },
		{ asset_text("specs/hooks/postinst.sh"), &scripts->deb_postinst },
		{ asset_text("specs/hooks/postrm.sh"), &scripts->deb_postrm },
		{ asset_text("src/hooks/command.sh"), &scripts->command },
	};

	*scripts = (struct scripts){ 0 };
	if (!fill_parts(pool, CORE_PARTS, artifact, settings, &values[PLACEMENT].value, err) ||
	    !unavailable_releases(pool, &values[UNAVAILABLE].value, err))
		return false;
	for (size_t i = 0; i < COUNT(templates); i++)
		if (!template_fill(pool, templates[i].text, escape_shell, values,
				   templates[i].filled, err))
			return false;
	scripts->trigger_paths =
		trigger_paths(pool, settings->oneapi_roots, artifact->item.release->version);
	return true;
}
