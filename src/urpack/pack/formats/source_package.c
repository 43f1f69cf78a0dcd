#include "urpack/pack/formats/source_package.h"

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* An rpm counts its payload in 32 bits. The real source is 14 MB. */
enum {
	SOURCE_SIZE_LIMIT = 1 << 30
};

struct collection {
	struct pool *pool;
	struct members members;
	size_t size;
};

static bool collect(const struct directory_entry *entry, void *data, struct error *err)
{
	struct collection *collection = data;
	struct pool *pool = collection->pool;
	const char *path = path_join(pool, "source", entry->relative);
	const char *target = path_link_target(pool, entry->path);
	mode_t mode = entry->info.st_mode;
	struct bytes content;

	if (target)
		members_add_link(pool, &collection->members, path, target);
	if (!S_ISREG(mode))
		return true;
	collection->size += (size_t)entry->info.st_size;
	if (collection->size > SOURCE_SIZE_LIMIT)
		return fail(err, "build from a clean source",
			    "the source is larger than the limit of %d bytes", SOURCE_SIZE_LIMIT);
	if (!file_read(pool, entry->path, SOURCE_SIZE_LIMIT, &content, err))
		return false;
	members_add_file(pool, &collection->members, path, mode & S_IXUSR ? 0755 : 0644, content);
	return true;
}

bool source_tarball(struct pool *pool, const struct package *package, struct bytes *tarball,
		    struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct collection collection = { .pool = &scratch };

	if (!package->artifact->source_directory)
		return fail(err, "make it with 'urpack build'",
			    "the library's source is not known");
	return directory_walk(package->artifact->source_directory, collect, &collection, err) &&
	       bundle_tarball(pool, COMPRESSION_GZIP,
			      text_format(pool, "%s-%s/", package->id.name, package->id.version),
			      collection.members, package->time, tarball, err);
}

static json_t *slots_json(struct slot_maps slots)
{
	json_t *list = json_array();

	FOR_EACH(slot, slots)
		json_array_append_new(list,
				      json_pack("{ss ss}", "table", slot->table, "map", slot->map));
	return list;
}

/* No address of a download is kept: a rebuild needs none, and one may hold a password. */
const char *source_manifest(struct pool *pool, const struct package *package)
{
	const struct package_settings *settings = package->settings;
	const struct item item = package->artifact->item;
	const struct release *release = item.release;
	json_t *entry =
		json_pack("{s{ss* ss*} s{ss* ss*} s{ss* ss*} so so}", "source", "tag", release->tag,
			  "commit", release->commit, "umf", "version", release->umf_version,
			  "soname", release->umf_soname, "cuda", "oldest", release->cuda_oldest,
			  "newest", release->cuda_newest, "tables", json_names(release->tables),
			  "slots", slots_json(release->slots));
	json_t *packaging =
		json_pack("{ss ss ss ss* so}", "name", settings->name, "maintainer",
			  settings->maintainer, "vendor", settings->vendor, "url", package->url,
			  "oneapi_roots", json_names(settings->oneapi_roots));
	json_t *manifest = json_pack("{si s[{ss ss}] s{so} so}", "schema", 1, "items", "backend",
				     item.backend->name, "oneapi_version", release->version,
				     "releases", release->version, entry, "package", packaging);

	/* The patches are in the source, already applied. */
	if (package->artifact->mends_off.count)
		json_object_set_new(
			manifest, "mends",
			json_pack("{so}", "off", json_names(package->artifact->mends_off)));
	return json_format(pool, json_keep(pool, manifest));
}

static void require(struct pool *pool, struct sdk_packages *required, const char *name)
{
	names_add(pool, &required->rpm, name);
	names_add(pool, &required->deb, name);
}

struct sdk_packages source_build_requires(struct pool *pool, const struct package *package)
{
	const struct item item = package->artifact->item;
	struct sdk_packages required = { 0 };

	require(pool, &required, "urpack");
	require(pool, &required, "cmake");
	require(pool, &required, "python3");
	/* Debian's build-essential has these, and only the spec unpacks with cpio. */
	names_add_all(pool, &required.rpm, "gcc-c++", "make", "binutils", "cpio", NULL);
	require(pool, &required,
		text_format(pool, "intel-oneapi-compiler-dpcpp-cpp-runtime-%s",
			    item.release->version));
	if (item.release->umf_version)
		require(pool, &required,
			text_format(pool, "intel-oneapi-umf-%s", item.release->umf_version));
	builder_of(item.backend)->build_requires(pool, package->artifact, &required);
	return required;
}

const char *source_layout(const struct package *package)
{
	return package->options.layout == LAYOUT_OWNED ? "owned" : "hooks";
}
