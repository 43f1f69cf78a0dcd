#include "urpack/update/update.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "lib/model/schema.h"

#define EMPTY_MANIFEST "{\n  \"schema\": 1\n}\n"

struct rewrite {
	const struct manifest *manifest; /* as it was loaded, before any change */
	json_t *document; /* the user's file, with the user's spellings */
	struct names notes;
};

/* The object under `key`, which is made if it is missing. */
static json_t *member(json_t *object, const char *key)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

/* The user may have spelt its key "2025.3.2". */
static json_t *release_object(struct pool *pool, const struct rewrite *rewrite, const char *version)
{
	json_t *releases = member(rewrite->document, "releases"), *release;
	const char *key;

	json_object_foreach(releases, key, release)
		if (text_equal(schema_oneapi_version(pool, key), version))
			return release;
	return member(releases, version);
}

/* A NULL value is left out. */
static void set(json_t *release, const char *part, const char *key, const char *value)
{
	if (value)
		json_object_set_new(member(release, part), key, json_string(value));
}

static void forget_old_source(struct pool *pool, struct rewrite *rewrite, const char *version)
{
	static const char *const of_source[] = { "url", "sha256", "mirrors" };
	static const char *const of_release[] = { "checked", "stand_in" };
	json_t *release = release_object(pool, rewrite, version);
	struct names removed = { 0 };

	for (size_t i = 0; i < COUNT(of_source); i++)
		if (json_object_del(member(release, "source"), of_source[i]) == 0)
			names_add(pool, &removed, text_format(pool, "source.%s", of_source[i]));
	for (size_t i = 0; i < COUNT(of_release); i++)
		if (json_object_del(release, of_release[i]) == 0)
			names_add(pool, &removed, of_release[i]);
	if (removed.count)
		names_add(pool, &rewrite->notes,
			  text_format(pool, "oneAPI %s drops what described its old source: %s",
				      version, names_join(pool, removed, ", ")));
}

/*
 * A build needs UMF's headers, and the last release's are the best at hand. Its version is not
 * taken over, so that the new release's own UMF is used, and passes the audit, where it is
 * installed.
 */
static void copy_settings(struct pool *pool, struct rewrite *rewrite, const char *version,
			  const struct release *model)
{
	json_t *object = release_object(pool, rewrite, version);

	set(object, "umf", "soname", model->umf_soname);
	set(object, "umf", "conda", model->umf_conda);
	set(object, "umf", "url", model->umf.url);
	set(object, "umf", "sha256", model->umf.sha256);
	if (model->umf.mirrors.count)
		json_object_set_new(member(object, "umf"), "mirrors",
				    json_names(model->umf.mirrors));
	set(object, "cuda", "oldest", model->cuda_oldest);
	set(object, "cuda", "newest", model->cuda_newest);
	names_add(pool, &rewrite->notes,
		  text_format(pool,
			      "oneAPI %s takes its UMF and its range of CUDA from %s; if it needs "
			      "a newer UMF, build it where it is installed",
			      version, model->version));
}

/* Its build numbers start again, and keep the distribution: 3.el8 becomes 1.el8. */
static json_t *item_for(struct pool *pool, const char *version, const struct item *model)
{
	json_t *item =
		json_pack("{ss ss}", "backend", model->backend->name, "oneapi_version", version);
	const char *suffix = model->package_release ? strchr(model->package_release, '.') : NULL;

	if (suffix)
		json_object_set_new(item, "release", json_text(text_format(pool, "1%s", suffix)));
	if (model->toolchain)
		json_object_set_new(item, "toolchain", json_text(model->toolchain));
	return json_keep(pool, item);
}

static void copy_items(struct pool *pool, struct rewrite *rewrite, const char *version,
		       const struct release *model)
{
	struct names backends = { 0 };

	FOR_EACH(item, rewrite->manifest->items) {
		if (item->release != model)
			continue;
		json_array_append(json_object_get(rewrite->document, "items"),
				  item_for(pool, version, item));
		names_add_once(pool, &backends, item->backend->name);
	}
	if (backends.count)
		names_add(pool, &rewrite->notes,
			  text_format(pool, "oneAPI %s joins the items, for %s", version,
				      names_join(pool, backends, " and ")));
}

/* With the old file's width of indentation and its ending, so that a diff shows only the pins. */
static const char *format_like(struct pool *pool, const json_t *document, const char *old)
{
	const char *second_line = strchr(old, '\n');
	size_t indent = second_line ? strspn(second_line + 1, " ") : 0;
	/* More digits would turn an unquoted 2025.3 into 2025.2999999999999. */
	char *json = json_dumps(document, JSON_INDENT(indent ?: 2) | JSON_REAL_PRECISION(8));
	const char *text = text_format(pool, "%s%s", json, text_ends(old, "\n") ? "\n" : "");

	free(json);
	return text;
}

static bool check_loads(struct pool *pool, const char *path, const char *text,
			struct manifest *manifest, struct error *err)
{
	if (strlen(text) > MANIFEST_SIZE_LIMIT)
		return fail(err, "remove the releases that you no longer build",
			    "%s would be larger than the limit of %d bytes", path,
			    MANIFEST_SIZE_LIMIT);
	return manifest_parse(pool, path, text_bytes(text), manifest, err) ||
	       fail_in(err, "cannot write the new pins");
}

static bool write_pin(struct pool *pool, struct rewrite *rewrite, const struct pin_change *change,
		      struct error *err)
{
	json_t *object = release_object(pool, rewrite, change->version);
	struct manifest changed = { 0 };

	set(object, "source", "tag", change->tag->name);
	set(object, "source", "commit", change->tag->commit);
	forget_old_source(pool, rewrite, change->version);
	if (!check_loads(pool, rewrite->manifest->path, format_like(pool, rewrite->document, ""),
			 &changed, err))
		return false;
	/* The default server is left unsaid, as only then is there an archive's address too. */
	if (!text_equal(releases_find(changed.releases, change->version)->git, change->tag->git))
		set(object, "source", "git", change->tag->git);
	return true;
}

static bool apply_change(struct pool *pool, struct rewrite *rewrite,
			 const struct pin_change *change, struct error *err)
{
	if ((change->state == PIN_UPDATED || change->state == PIN_ADDED) &&
	    !write_pin(pool, rewrite, change, err))
		return false;
	if (change->state == PIN_ADDED)
		copy_settings(pool, rewrite, change->version, change->model);
	if (change->model)
		copy_items(pool, rewrite, change->version, change->model);
	return true;
}

static bool read_file(struct pool *pool, const struct update_options *options,
		      struct bytes *content, struct error *err)
{
	struct stat info;

	if (options->creates && lstat(options->path, &info) < 0 && errno == ENOENT) {
		*content = text_bytes(EMPTY_MANIFEST);
		return true;
	}
	return file_read(pool, options->path, MANIFEST_SIZE_LIMIT, content, err);
}

/* The new file takes the place of the old one behind any link, with its mode and its owner. */
static bool write_file(struct pool *pool, const struct update_options *options, const char *old,
		       const char *text, struct error *err)
{
	const char *real = path_real(pool, options->path), *path = real ? real : options->path;
	struct stat before = { .st_mode = S_IFREG | 0644, .st_uid = -1, .st_gid = -1 };
	struct bytes present = { 0 };

	if (stat(path, &before) == 0 && !S_ISREG(before.st_mode))
		return fail(err, "give --manifest a file, or add --dry-run",
			    "%s is not a regular file", options->path);
	if (real && access(path, W_OK) < 0)
		return fail_errno(err, "cannot write %s: %m", options->path);
	if (!read_file(pool, options, &present, err))
		return false;
	if (!text_equal(present.data, old))
		return fail(err, "run the command again",
			    "%s was changed while the server was asked, and is left as it is",
			    options->path);
	if (!file_publish(path, before.st_mode & 0777, text_bytes(text), err))
		return false;
	if (chown(path, before.st_uid, before.st_gid) < 0 && chown(path, -1, before.st_gid) < 0)
		log_warning("%s could not keep its owner and group: %m", options->path);
	return true;
}

bool update_run(struct pool *pool, const struct update_options *options,
		struct update_result *result, struct error *err)
{
	struct manifest manifest;
	struct rewrite rewrite = { .manifest = &manifest };
	struct bytes content = { 0 };

	*result = (struct update_result){ 0 };
	if (!read_file(pool, options, &content, err) ||
	    !manifest_parse(pool, options->path, content, &manifest, err))
		return false;
	if (!follow_tags(pool, &manifest, &options->request, &result->pins, err))
		return false;

	/* A byte-order mark may come before the brace. */
	json_t *original = json_keep(pool, json_loads(strchr(content.data, '{'), 0, NULL));

	rewrite.document = json_keep(pool, json_deep_copy(original));
	FOR_EACH(change, result->pins.changes)
		if (!apply_change(pool, &rewrite, change, err))
			return false;
	result->notes = rewrite.notes;
	result->changed = !json_equal(rewrite.document, original);
	if (!result->changed)
		return true;

	const char *text = format_like(pool, rewrite.document, content.data);
	struct manifest changed;

	return check_loads(pool, options->path, text, &changed, err) &&
	       update_check_mends(pool, &changed, result->pins, err) &&
	       (options->dry_run || write_file(pool, options, content.data, text, err));
}

static json_t *tag_json(struct pool *pool, const char *version, const struct tag *tag)
{
	return json_pack("{ss so so so}", "oneapi_version", version, "tag", json_text(tag->name),
			 "commit", json_text(tag->commit), "git",
			 json_text(tag->git ? url_public(pool, tag->git) : NULL));
}

static json_t *change_json(struct pool *pool, const struct pin_change *change)
{
	static const char *const states[] = { [PIN_CURRENT] = "current",
					      [PIN_UPDATED] = "updated",
					      [PIN_ADDED] = "added",
					      [PIN_SKIPPED] = "skipped" };
	const struct release *release = change->release;
	struct tag old = { 0 };

	if (release)
		old = (struct tag){ release->tag, release->commit, release->git };

	json_t *object = tag_json(pool, change->version, change->tag ? change->tag : &old);

	json_object_set_new(object, "old_tag", json_text(old.name));
	json_object_set_new(object, "old_commit", json_text(old.commit));
	json_object_set_new(object, "state", json_text(states[change->state]));
	json_object_set_new(object, "reason", json_text(change->reason));
	return object;
}

json_t *update_json(const struct update_options *options, const struct update_result *result)
{
	json_t *releases = json_array(), *later = json_array();
	AUTO_POOL struct pool pool = { 0 };

	FOR_EACH(change, result->pins.changes)
		json_array_append_new(releases, change_json(&pool, change));
	FOR_EACH(one, result->pins.later)
		json_array_append_new(later, tag_json(&pool, one->version, one->tag));
	return json_pack("{so sb sb so so so}", "manifest", json_text(options->path), "changed",
			 result->changed, "written", result->changed && !options->dry_run,
			 "releases", releases, "new_tags", later, "notes",
			 json_names(result->notes));
}
