#include "lib/model/manifest.h"

#include <stdlib.h>

#include "lib/base/asset.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/base/url.h"

#define BUILT_IN "manifests/manifest.json"

static struct pin read_pin(struct pool *pool, const json_t *object)
{
	return (struct pin){ json_get_text(object, "url"), json_get_text(object, "sha256"),
			     json_get_names(pool, object, "mirrors") };
}

static struct pins read_pins(struct pool *pool, const json_t *list)
{
	struct pins pins = { 0 };

	for (size_t i = 0; i < json_array_size(list); i++)
		LIST_ADD(pool, pins, read_pin(pool, json_array_get(list, i)));
	return pins;
}

static struct slot_maps read_slots(struct pool *pool, const json_t *list)
{
	struct slot_maps maps = { 0 };

	for (size_t i = 0; i < json_array_size(list); i++)
		LIST_ADD(pool, maps,
			 { json_get_text(json_array_get(list, i), "table"),
			   json_get_text(json_array_get(list, i), "map") });
	return maps;
}

/* Appends to `patches`. */
static bool read_patches(struct pool *pool, const char *manifest_path, const json_t *list,
			 struct patches *patches, struct error *err)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *object = json_array_get(list, i);
		struct patch patch = { .path = json_get_text(object, "path"),
				       .pin = read_pin(pool, object) };

		if (!patch.path == !patch.pin.url)
			return fail(err, NULL, "patches[%zu]: expected either 'path' or 'url'", i);
		patch.name = path_name(patch.path ? patch.path : url_public(pool, patch.pin.url));
		if (!*patch.name)
			return fail(err, NULL, "patches[%zu]: expected a file, not a directory", i);
		if (patch.path && patch.path[0] != '/')
			patch.path = path_join(
				pool, path_parent(pool, path_absolute(pool, manifest_path)),
				patch.path);
		LIST_ADD(pool, *patches, patch);
	}
	return true;
}

static struct names read_mends_off(struct pool *pool, const json_t *object)
{
	return json_get_names(pool, json_object_get(object, "mends"), "off");
}

/* Gives the release what the manifest says of all releases, in lists that it may add to. */
static void inherit(struct pool *pool, const struct manifest *manifest, struct release *release)
{
	FOR_EACH(patch, manifest->patches)
		LIST_ADD(pool, release->patches, *patch);
	FOR_EACH(name, manifest->mends_off)
		names_add_once(pool, &release->mends_off, *name);
}

static struct release read_release(struct pool *pool, const char *version, const json_t *object)
{
	const json_t *source = json_object_get(object, "source");
	const json_t *umf = json_object_get(object, "umf");
	const json_t *cuda = json_object_get(object, "cuda");
	struct release release = {
		.version = version,
		.tag = json_get_text(source, "tag"),
		.commit = json_get_text(source, "commit"),
		.git = json_get_text(source, "git"),
		.archive = read_pin(pool, source),
		.umf_version = json_get_text(umf, "version"),
		.umf_soname = json_get_text(umf, "soname"),
		.umf_conda = json_get_text(umf, "conda"),
		.umf = read_pin(pool, umf),
		.cuda_oldest = json_get_text(cuda, "oldest"),
		.cuda_newest = json_get_text(cuda, "newest"),
		.tables = names_sorted(pool, json_get_names(pool, object, "tables")),
		.slots = read_slots(pool, json_object_get(object, "slots")),
		.checked = json_get_text(object, "checked"),
		.stand_in = json_get_text(object, "stand_in"),
		.mends_off = read_mends_off(pool, object),
		.note = json_get_text(object, "note"),
		.unavailable = json_get_text(object, "unavailable"),
	};
	const char *revision = release.tag ? release.tag : release.commit;

	if (revision && !release.archive.url && !release.git) {
		release.git = "https://github.com/intel/llvm.git";
		release.archive.url = text_format(
			pool, "https://github.com/intel/llvm/archive/%s.tar.gz", revision);
	}
	return release;
}

static int by_version(const void *one, const void *other)
{
	return version_compare(((const struct release *)one)->version,
			       ((const struct release *)other)->version);
}

static bool read_releases(struct pool *pool, json_t *releases, struct manifest *manifest,
			  struct error *err)
{
	const char *version;
	json_t *object;

	json_object_foreach(releases, version, object) {
		struct release release = read_release(pool, version, object);

		inherit(pool, manifest, &release);
		if (!read_patches(pool, manifest->path, json_object_get(object, "patches"),
				  &release.patches, err))
			return fail_in(err, "releases.%s", version);
		LIST_ADD(pool, manifest->releases, release);
	}
	if (manifest->releases.count)
		qsort(manifest->releases.items, manifest->releases.count, sizeof(struct release),
		      by_version);
	return true;
}

static bool read_manifest(struct pool *pool, const json_t *document, struct manifest *manifest,
			  struct error *err)
{
	const json_t *package = json_object_get(document, "package");
	const json_t *cuda = json_object_get(json_object_get(document, "toolchain"), "cuda");
	const json_t *conda = json_object_get(json_object_get(document, "toolchain"), "conda");

	manifest->mends_off = read_mends_off(pool, document);
	if (!read_patches(pool, manifest->path, json_object_get(document, "patches"),
			  &manifest->patches, err))
		return false;
	if (!read_releases(pool, json_object_get(document, "releases"), manifest, err))
		return false;
	manifest->package = (struct package_settings){
		.name = json_get_text(package, "name"),
		.maintainer = json_get_text(package, "maintainer"),
		.vendor = json_get_text(package, "vendor"),
		.url = json_get_text(package, "url"),
		.oneapi_roots = json_get_names(pool, package, "oneapi_roots"),
	};
	manifest->cuda_version = json_get_text(cuda, "version");
	manifest->cuda_archives = read_pins(pool, json_object_get(cuda, "archives"));
	manifest->cuda_tracing_archives =
		read_pins(pool, json_object_get(cuda, "tracing_archives"));
	manifest->conda_compiler = json_get_names(pool, conda, "compiler");
	manifest->conda_cuda = json_get_names(pool, conda, "cuda");
	manifest->conda_cuda_tracing = json_get_names(pool, conda, "cuda_tracing");
	if (!manifest_release(manifest, json_get_text(document, "default_release"),
			      &manifest->default_release, err))
		return fail_in(err, "default_release");
	return items_read(pool, json_object_get(document, "items"), manifest->releases,
			  &manifest->items, err);
}

static bool changes(const json_t *over, const json_t *base, const char *key)
{
	const char *text = json_get_text(over, key);

	return text && !text_equal(text, json_get_text(base, key));
}

/* Once the user pins another source, the built-in pin's hash, address and status do not apply. */
static void forget_replaced_source(json_t *base, const json_t *over)
{
	json_t *source = json_object_get(base, "source");
	const json_t *given = json_object_get(over, "source");
	bool other_archive = json_get_text(source, "sha256") && changes(given, source, "sha256");
	bool other_commit = json_get_text(source, "commit") && changes(given, source, "commit");

	if (changes(given, source, "tag") || other_commit || other_archive) {
		json_object_clear(source);
		json_object_del(base, "checked");
		json_object_del(base, "stand_in");
		json_object_del(base, "note");
		json_object_del(base, "unavailable");
	} else if (changes(given, source, "url")) {
		json_object_del(source, "git");
	}
}

static void forget_replaced_umf(json_t *base, const json_t *over)
{
	AUTO_POOL struct pool pool = { 0 };
	json_t *umf = json_object_get(base, "umf");
	const json_t *given = json_object_get(over, "umf");

	if (!json_get_text(umf, "version") || !changes(given, umf, "version"))
		return;

	/* UMF's soname ends in its major version. */
	const char *major = text_capture(&pool, json_get_text(given, "version"), "^([0-9]+)");

	json_object_clear(umf);
	json_object_set_new(umf, "soname", json_string(text_format(&pool, "libumf.so.%s", major)));
}

/* Objects are merged key by key; anything else in `over`, a list too, replaces what `base` has. */
static void merge_over(json_t *base, json_t *over)
{
	const char *key;
	json_t *value;

	forget_replaced_source(base, over);
	forget_replaced_umf(base, over);
	json_object_foreach(over, key, value) {
		json_t *present = json_object_get(base, key);

		if (json_is_object(value) && json_is_object(present))
			merge_over(present, value);
		else
			json_object_set(base, key, value);
	}
}

bool manifest_parse(struct pool *pool, const char *path, struct bytes content,
		    struct manifest *manifest, struct error *err)
{
	/* Written in its clean form, which a test checks, so every start is spared the schema. */
	json_t *document = json_keep(pool, json_loads(asset_text(BUILT_IN), 0, NULL)), *given;

	*manifest = (struct manifest){ .path = path };
	if (path && !schema_read(pool, content, &given, err))
		return fail_in(err, "%s", path);
	if (path)
		merge_over(document, given);
	return read_manifest(pool, document, manifest, err) ||
	       fail_in(err, "%s", path ? path : BUILT_IN);
}

bool manifest_load(struct pool *pool, const char *path, struct manifest *manifest,
		   struct error *err)
{
	struct bytes content = { 0 };

	return (!path || file_read(pool, path, MANIFEST_SIZE_LIMIT, &content, err)) &&
	       manifest_parse(pool, path, content, manifest, err);
}

bool manifest_release(const struct manifest *manifest, const char *version,
		      const struct release **release, struct error *err)
{
	return releases_require(manifest->releases, version, release, err);
}

const struct release *manifest_add_release(struct pool *pool, struct manifest *manifest,
					   struct release release)
{
	struct manifest before = *manifest;

	inherit(pool, manifest, &release);
	/* A new list, so that pointers into the old one still mean the release that they meant. */
	manifest->releases = (struct releases){ 0 };
	FOR_EACH(row, before.releases)
		LIST_ADD(pool, manifest->releases, *row);
	LIST_ADD(pool, manifest->releases, release);
	qsort(manifest->releases.items, manifest->releases.count, sizeof(release), by_version);
	manifest->default_release =
		releases_find(manifest->releases, before.default_release->version);
	FOR_EACH(item, manifest->items)
		item->release = releases_find(manifest->releases, item->release->version);
	return releases_find(manifest->releases, release.version);
}

const char *item_package_name(struct pool *pool, const struct package_settings *settings,
			      struct item item)
{
	return text_format(pool, "%s-%s-%s", settings->name, item.backend->name,
			   item.release->version);
}
