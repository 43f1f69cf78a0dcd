#include "urpack/update/rewrite.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/schema.h"
#include "urpack/update/splice.h"

/* The keys that lead to `dotted` in a release, which the user may have spelt "2025.3.2". */
static struct names keys_of(struct pool *pool, const struct rewrite *rewrite, const char *version,
			    const char *dotted)
{
	json_t *document = json_keep(pool, json_loads(strchr(rewrite->text, '{'), 0, NULL));
	json_t *releases = json_object_get(document, "releases"), *release;
	const char *key, *written = version;
	struct names keys = { 0 };

	json_object_foreach(releases, key, release)
		if (text_equal(schema_oneapi_version(pool, key), version))
			written = key;
	names_add_all(pool, &keys, "releases", written, NULL);
	names_extend(pool, &keys, names_split(pool, dotted, "."));
	return keys;
}

/* A NULL value is left out. */
static void set(struct pool *pool, struct rewrite *rewrite, const char *version, const char *dotted,
		const char *value)
{
	if (value)
		rewrite->text =
			splice_set(pool, rewrite->text, keys_of(pool, rewrite, version, dotted),
				   json_keep(pool, json_string(value)));
}

static void forget_old_source(struct pool *pool, struct rewrite *rewrite, const char *version)
{
	static const char *const stale[] = { "source.url", "source.sha256", "source.mirrors",
					     "checked", "stand_in" };
	struct names removed = { 0 };

	for (size_t i = 0; i < COUNT(stale); i++) {
		const char *before = rewrite->text;

		rewrite->text =
			splice_remove(pool, before, keys_of(pool, rewrite, version, stale[i]));
		if (rewrite->text != before)
			names_add(pool, &removed, stale[i]);
	}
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
static void take_after(struct pool *pool, struct rewrite *rewrite, const char *version,
		       const struct release *model)
{
	set(pool, rewrite, version, "umf.soname", model->umf_soname);
	set(pool, rewrite, version, "umf.conda", model->umf_conda);
	set(pool, rewrite, version, "umf.url", model->umf.url);
	set(pool, rewrite, version, "umf.sha256", model->umf.sha256);
	if (model->umf.mirrors.count)
		rewrite->text = splice_set(pool, rewrite->text,
					   keys_of(pool, rewrite, version, "umf.mirrors"),
					   json_keep(pool, json_names(model->umf.mirrors)));
	set(pool, rewrite, version, "cuda.oldest", model->cuda_oldest);
	set(pool, rewrite, version, "cuda.newest", model->cuda_newest);
	names_add(pool, &rewrite->notes,
		  text_format(pool,
			      "oneAPI %s takes its UMF and its range of CUDA from %s; if it needs "
			      "a newer UMF, build it where it is installed",
			      version, model->version));
}

/* Its release numbers start again, and keep the distribution: 3.el8 becomes 1.el8. */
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
		rewrite->text = splice_append(pool, rewrite->text, names_split(pool, "items", "."),
					      item_for(pool, version, item));
		names_add_once(pool, &backends, item->backend->name);
	}
	if (backends.count)
		names_add(pool, &rewrite->notes,
			  text_format(pool, "oneAPI %s joins the items, for %s", version,
				      names_join(pool, backends, " and ")));
}

static bool reload(struct pool *pool, const struct rewrite *rewrite, const char *version,
		   const struct release **release, struct error *err)
{
	struct bytes content = text_bytes(rewrite->text);
	struct manifest manifest;

	if (content.size > MANIFEST_SIZE_LIMIT)
		return fail(err, "remove the releases that you no longer build",
			    "%s would be larger than the limit of %d bytes",
			    rewrite->manifest->path, MANIFEST_SIZE_LIMIT);
	return (manifest_parse(pool, rewrite->manifest->path, content, &manifest, err) &&
		manifest_release(&manifest, version, release, err)) ||
	       fail_in(err, "cannot pin oneAPI %s", version);
}

bool rewrite_pin(struct pool *pool, struct rewrite *rewrite, const struct pin_change *change,
		 struct error *err)
{
	const char *version = change->version, *before = rewrite->text;
	const struct release *release = NULL;

	if (change->state == PIN_UPDATED || change->state == PIN_ADDED) {
		set(pool, rewrite, version, "source.tag", change->tag->name);
		set(pool, rewrite, version, "source.commit", change->tag->commit);
		forget_old_source(pool, rewrite, version);
		if (!reload(pool, rewrite, version, &release, err))
			return false;
		/* The default server goes unsaid, as it comes with an archive's address.
		 */
		if (!text_equal(release->git, change->tag->git))
			set(pool, rewrite, version, "source.git", change->tag->git);
	}
	if (change->state == PIN_ADDED)
		take_after(pool, rewrite, version, change->model);
	if (change->model)
		copy_items(pool, rewrite, version, change->model);
	return rewrite->text == before || reload(pool, rewrite, version, &release, err);
}
