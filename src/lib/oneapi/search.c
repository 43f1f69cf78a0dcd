#include "lib/oneapi/search.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/elf.h"
#include "lib/host/sysroot.h"
#include "lib/model/receipt.h"
#include "lib/oneapi/interface.h"

const char *oneapi_signature(struct pool *pool, const char *library)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct error unreadable;
	struct bytes image;

	if (!file_map(&scratch, library, &image, &unreadable))
		return NULL;

	const char *signature = interface_of_loader_image(&scratch, library, image).signature;

	return signature ? text_copy(pool, signature) : NULL;
}

/* A damaged libsycl does not say what it needs. It is then taken to need a loader that is there. */
static const char *loader_of(struct pool *pool, const char *system_root, const char *libdir,
			     const char *libsycl)
{
	AUTO_POOL struct pool scratch = { 0 };
	const char *beside = path_join(pool, libdir, LOADER_NAME);
	struct elf_facts elf;
	struct error damage;

	if (!libsycl)
		return beside;
	if (!elf_read(&scratch, sysroot_outside(&scratch, system_root, libsycl), &elf, &damage))
		return sysroot_is_file(system_root, beside) ? beside : libsycl;
	return names_has(elf.needed, LOADER_NAME) ? beside : libsycl;
}

struct oneapi oneapi_describe(struct pool *pool, const char *system_root,
			      const struct oneapi_candidate *candidate)
{
	const char *libdir = oneapi_candidate_path(pool, candidate);
	const char *libsycl = layout_libsycl(pool, system_root, libdir);

	return (struct oneapi){
		.layout = candidate->layout,
		.version = candidate->release,
		.root = candidate->root,
		.prefix = layout_prefix_of(pool, libdir),
		.library_directory = libdir,
		.libsycl = libsycl,
		.loader = loader_of(pool, system_root, libdir, libsycl),
	};
}

const char *oneapi_candidate_path(struct pool *pool, const struct oneapi_candidate *candidate)
{
	return *candidate->path ? path_join(pool, candidate->root, candidate->path)
				: candidate->root;
}

static void add_release(struct pool *pool, struct oneapi_candidates *found, const char *root,
			const char *release)
{
	LIST_ADD(pool, *found,
		 { root, layout_versioned_libdir(pool, release), ONEAPI_VERSIONED, release });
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

static struct names releases_in(struct pool *pool, const char *system_root, const char *root)
{
	struct names prefixes = sysroot_glob(pool, system_root, root, LAYOUT_RELEASES "/*");
	struct names releases = { 0 };

	FOR_EACH(prefix, prefixes)
		if (text_matches(path_name(*prefix), LAYOUT_RELEASE_NAME))
			names_add(pool, &releases, path_name(*prefix));
	return releases;
}

struct oneapi_candidates oneapi_candidates_at(struct pool *pool, const char *system_root,
					      const char *place, const char *release)
{
	const char *prefix = layout_prefix_of(pool, place);
	const char *root = root_of_release(pool, system_root, prefix);
	struct oneapi_candidates found = { 0 };

	if (root) {
		add_release(pool, &found, root, path_name(prefix));
		return found;
	}

	struct names releases =
		release ? (struct names){ &release, 1 } : releases_in(pool, system_root, place);
	struct layout_libdirs rows = layout_libdirs(pool, LAYOUT_ANY_VERSION);
	bool is_redist = text_equal(path_name(prefix), LAYOUT_REDIST);

	FOR_EACH(each, releases)
		add_release(pool, &found, place, *each);
	FOR_EACH(row, rows) {
		root = row->layout == ONEAPI_REDIST && is_redist ? path_parent(pool, prefix)
								 : place;
		if (row->layout != ONEAPI_VERSIONED)
			LIST_ADD(pool, found, { root, row->path, row->layout, NULL });
	}
	LIST_ADD(pool, found, { place, "", ONEAPI_FLAT, NULL });
	return found;
}

struct oneapis oneapi_libdirs(struct pool *pool, const char *system_root, struct names places)
{
	struct oneapis found = { 0 };
	struct names seen = { 0 };

	FOR_EACH(place, places) {
		const char *root = sysroot_real(pool, system_root, *place);
		struct oneapi_candidates candidates = { 0 };

		if (root)
			candidates = oneapi_candidates_at(pool, system_root, root, NULL);
		FOR_EACH(candidate, candidates) {
			const char *real = sysroot_real(pool, system_root,
							oneapi_candidate_path(pool, candidate));

			if (!real || names_has(seen, real))
				continue;
			/* Nothing but a libsycl makes the place itself a library directory. */
			if (!*candidate->path && !layout_libsycl(pool, system_root, real))
				continue;
			names_add(pool, &seen, real);
			LIST_ADD(pool, found, oneapi_describe(pool, system_root, candidate));
		}
	}
	return found;
}

static const char *signature_in(struct pool *pool, const char *system_root, const char *library)
{
	return library ? oneapi_signature(pool, sysroot_outside(pool, system_root, library)) : NULL;
}

static struct oneapis runtimes_at(struct pool *pool, const char *system_root, struct names places,
				  bool named)
{
	struct oneapis libdirs = oneapi_libdirs(pool, system_root, places), found = { 0 };

	FOR_EACH(oneapi, libdirs) {
		if (!sysroot_is_file(system_root, oneapi->loader))
			continue;
		if (!oneapi->libsycl && oneapi->layout == ONEAPI_FLAT && !named)
			continue;
		if (!oneapi->version)
			oneapi->version =
				signature_in(pool, system_root, oneapi->libsycl)
					?: signature_in(pool, system_root, oneapi->loader);
		LIST_ADD(pool, found, *oneapi);
	}
	return found;
}

struct oneapis oneapi_search(struct pool *pool, const char *system_root, struct names places)
{
	return runtimes_at(pool, system_root, places, false);
}

struct oneapis oneapi_search_named(struct pool *pool, const char *system_root, const char *place)
{
	return runtimes_at(pool, system_root, (struct names){ &place, 1 }, true);
}

struct oneapis oneapi_find(struct pool *pool, const char *path)
{
	return oneapi_search_named(pool, NULL, path);
}

const struct oneapi *oneapi_active(struct pool *pool)
{
	struct oneapis found = oneapi_search(pool, NULL, oneapi_active_places(pool));

	return found.count ? found.items : NULL;
}

struct names oneapi_wheels(struct pool *pool, const char *system_root, const struct oneapi *oneapi,
			   const char *pattern)
{
	/* site-packages, or Debian's dist-packages; below lib or lib64. */
	return sysroot_glob(pool, system_root, oneapi->prefix,
			    text_format(pool, "lib*/python3*/*-packages/%s-*.dist-info", pattern));
}

const char *oneapi_wheel(struct pool *pool, const char *system_root, const struct oneapi *oneapi,
			 const char *name)
{
	struct names found = oneapi_wheels(pool, system_root, oneapi, name);

	return found.count ? found.items[0] : NULL;
}

const char *oneapi_adapter_wheel(struct pool *pool, const char *system_root,
				 const struct oneapi *oneapi, const struct backend *backend)
{
	/* A site may have given its packages any name, so only the list of files tells. */
	struct names wheels =
		oneapi_wheels(pool, system_root, oneapi, text_format(pool, "*_%s", backend->name));
	const char *line = text_format(pool, "/%s,", backend_soname(pool, backend));

	FOR_EACH(wheel, wheels) {
		const char *files =
			sysroot_text(pool, system_root, path_join(pool, *wheel, "RECORD"));
		const char *name = text_capture(pool, path_name(*wheel), "^([A-Za-z0-9._]+)-");

		if (name && files && strstr(files, line))
			return names_join(pool, names_split(pool, name, "_"), "-");
	}
	return NULL;
}

bool oneapi_has_adapter(struct pool *pool, const char *system_root, const struct oneapi *oneapi,
			const struct backend *backend)
{
	const char *libdir = oneapi->library_directory;
	const char *adapter = sysroot_real(pool, system_root,
					   path_join(pool, libdir, backend_soname(pool, backend)));
	const char *text = sysroot_text(pool, system_root,
					path_join(pool, libdir, receipt_file_name(pool, backend)));
	struct receipt receipt;

	if (!adapter || !sysroot_is_file(system_root, adapter))
		return false;
	return !receipt_read(pool, text, &receipt) ||
	       !text_equal(receipt.file_name, path_name(adapter)) ||
	       text_equal(receipt.oneapi_version, oneapi->version);
}

bool oneapi_is_from_pip(struct pool *pool, const char *system_root, const struct oneapi *oneapi)
{
	if (oneapi->layout != ONEAPI_FLAT)
		return false;
	return sysroot_is_file(system_root, path_join(pool, oneapi->prefix, "pyvenv.cfg")) ||
	       oneapi_wheel(pool, system_root, oneapi, "intel_sycl_rt");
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
