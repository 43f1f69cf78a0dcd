#include "urpack/update/update.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "urpack/update/rewrite.h"

#define EMPTY_MANIFEST "{\n  \"schema\": 1\n}\n"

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
	if (strlen(content.data) != content.size)
		return fail(err, "save it as UTF-8", "%s is not UTF-8, so it cannot be edited",
			    options->path);
	if (!follow_tags(pool, &manifest, &options->request, &result->pins, err))
		return false;
	rewrite.text = content.data;
	FOR_EACH(change, result->pins.changes)
		if (!rewrite_pin(pool, &rewrite, change, err))
			return false;
	result->notes = rewrite.notes;
	result->changed = !text_equal(rewrite.text, content.data);
	if (!result->changed || options->dry_run)
		return true;
	return write_file(pool, options, content.data, rewrite.text, err);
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
