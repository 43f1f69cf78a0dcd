#include "urpack/builder/source/source.h"

#include <string.h>

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "urpack/builder/source/source_tree.h"
#include "urpack/io/digest.h"
#include "urpack/io/download.h"
#include "urpack/model/release_status.h"

static const char *revision_of(const struct release *release)
{
	return release->tag ? release->tag : release->commit ? release->commit : "the source";
}

static const char *manual_download_advice(struct pool *pool, const struct release *release)
{
	return text_format(
		pool,
		"on a machine that can, download %s (or check out %s of intel/llvm), copy it "
		"here, and give its path to --source, or to 'make packages SOURCE=...'",
		release->archive.url ? url_public(pool, release->archive.url) : "an archive",
		revision_of(release));
}

static bool has_git(void)
{
	AUTO_POOL struct pool pool = { 0 };

	return path_program(&pool, "git") != NULL;
}

bool source_check(const struct source_request *request, struct error *err)
{
	const struct release *release = request->release;

	if (request->given && !url_is(request->given) && access(request->given, R_OK) < 0)
		return fail_errno(err, "cannot read --source %s: %m", request->given);
	if (request->given)
		return true;
	if (release->unavailable)
		return fail(err, NULL, "oneAPI %s cannot be built: %s", release->version,
			    release->unavailable);
	if (!release->archive.url && !(release->git && (release->commit || release->tag)))
		return fail(err, "give it a tag, a commit or a url there, or use --source",
			    "the manifest names no source for oneAPI %s", release->version);
	return release_is_pinned(release) || request->allow_unpinned ||
	       fail(err, "add --allow-unpinned, which also prints the manifest entry that pins it",
		    "oneAPI %s is known only as %s, with no hash to check", release->version,
		    revision_of(release));
}

static void note(struct cache_entry *entry, const char *key, const char *value)
{
	json_object_set_new(entry->record, key, json_text(value));
}

static bool fill_from_directory(struct pool *pool, struct cache_entry *entry, const void *directory,
				struct error *err)
{
	(void)pool;
	return source_tree_copy(directory, entry->tree, err);
}

static bool fill_from_file(struct pool *pool, struct cache_entry *entry, const void *path,
			   struct error *err)
{
	(void)pool;
	return source_tree_unpack(path, entry->tree, err);
}

static bool fill_from_git(struct pool *pool, struct cache_entry *entry,
			  const struct release *release, struct error *err)
{
	struct source_directory checkout;
	const char *commit = NULL;

	if (!git_checkout(pool, release, entry->scratch, &commit, err) ||
	    !source_tree_locate(pool, entry->scratch, &checkout, err))
		return false;
	note(entry, "commit", commit);
	return source_tree_copy(&checkout, entry->tree, err);
}

/* The whole archive is checked before a byte of it is parsed. */
static bool fill_from_download(struct pool *pool, struct cache_entry *entry,
			       const struct release *release, struct error *err)
{
	struct download download = { .sha256 = release->archive.sha256,
				     .path = path_join(pool, entry->scratch, "archive"),
				     .remedy = manual_download_advice(pool, release) };
	const char *sha256 = NULL;

	names_add(pool, &download.urls, release->archive.url);
	names_extend(pool, &download.urls, release->archive.mirrors);
	if (!download_run(pool, &download, &sha256, err))
		return false;
	note(entry, "sha256", sha256);
	return source_tree_unpack(download.path, entry->tree, err) ||
	       fail_in(err, "%s", url_public(pool, release->archive.url));
}

static bool fill_from_release(struct pool *pool, struct cache_entry *entry, const void *data,
			      struct error *err)
{
	const struct source_request *request = data;
	const struct release *release = request->release;
	bool by_archive =
		release->archive.url && (release->archive.sha256 || !release_is_pinned(release));
	bool by_git =
		release->git && (release->commit || (release->tag && !release->archive.sha256));

	if (by_git && has_git()) {
		if (fill_from_git(pool, entry, release, err))
			return true;
		if (!by_archive)
			return fail(err, manual_download_advice(pool, release), "%s", err->cause);
		log_warning("%s; trying the archive", err->cause);
		if (!directory_remove(entry->tree, err))
			return false;
	}
	if (by_archive)
		return fill_from_download(pool, entry, release, err);
	return fail(err,
		    text_format(pool, "install git; or, %s", manual_download_advice(pool, release)),
		    "oneAPI %s is pinned by its commit alone, and only git can check that",
		    release->version);
}

/* A pin is the same wherever it is fetched from, so the address counts only when there is none. */
static struct cache_request release_request(struct pool *pool, const struct source_request *request)
{
	const struct release *release = request->release;
	struct cache_request wanted = {
		.kind = "source",
		.what = text_format(pool, "the source of oneAPI %s", release->version),
		.downloads = true,
		.fill = fill_from_release,
		.data = request,
	};

	if (release->archive.sha256)
		names_add_all(pool, &wanted.key, "archive", release->archive.sha256, NULL);
	else if (release_is_pinned(release))
		names_add_all(pool, &wanted.key, "commit", release->commit, NULL);
	else
		names_add_all(pool, &wanted.key, "unpinned", revision_of(release),
			      release->archive.url ? release->archive.url : release->git, NULL);
	return wanted;
}

bool source_is_local(const struct cache *cache, const struct source_request *request)
{
	AUTO_POOL struct pool pool = { 0 };
	struct cache_request wanted = release_request(&pool, request);

	return request->given ? !url_is(request->given) : cache_has(cache, &wanted);
}

static json_t *describe(struct pool *pool, const struct release *release, const char *commit,
			const char *sha256, bool pinned)
{
	const char *url = release->archive.url ? release->archive.url : release->git;

	return json_keep(pool, json_pack("{so so so so sb}", "tag", json_text(release->tag),
					 "commit", json_text(commit), "url",
					 json_text(url ? url_public(pool, url) : NULL), "sha256",
					 json_text(sha256), "pinned", pinned));
}

static json_t *pin_for(struct pool *pool, const struct release *release, const json_t *record)
{
	const char *commit = json_get_text(record, "commit");
	const char *url = commit ? release->git : release->archive.url;
	json_t *source = json_pack("{ss ss}", commit ? "git" : "url", url_public(pool, url),
				   commit ? "commit" : "sha256",
				   commit ? commit : json_get_text(record, "sha256"));

	if (release->tag)
		json_object_set_new(source, "tag", json_string(release->tag));
	return json_keep(pool,
			 json_pack("{s{s{so}}}", "releases", release->version, "source", source));
}

static bool get_release(struct pool *pool, const struct cache *cache,
			const struct source_request *request, struct source *source,
			struct cache_entry *entry, struct error *err)
{
	const struct release *release = request->release;
	struct cache_request wanted = release_request(pool, request);

	if (!cache_get(pool, cache, &wanted, entry, err))
		return false;
	if (release_is_pinned(release)) {
		source->provenance =
			describe(pool, release, release->commit, release->archive.sha256, true);
		return true;
	}
	source->provenance = describe(pool, release, json_get_text(entry->record, "commit"),
				      json_get_text(entry->record, "sha256"), false);
	source->pin = pin_for(pool, release, entry->record);
	return true;
}

/* "#sha256=HEX" after the address pins it. Without that it is downloaded anew each time. */
static bool download_given(struct pool *pool, const struct cache *cache, const char *url,
			   const char **path, const char **sha256, struct error *err)
{
	const char *fragment = strstr(url, "#sha256="), *directory;
	struct download download = { .remedy = "download it by other means, and give its path" };

	if (cache->offline)
		return fail(err, download.remedy, "--offline, but --source is an address");
	if (fragment)
		download.sha256 = text_lower(pool, fragment + strlen("#sha256="));
	names_add(pool, &download.urls, url);
	if (!cache_scratch(pool, cache, "download", download.urls, &directory, err))
		return false;
	*path = download.path = path_join(pool, directory, "archive");
	return download_run(pool, &download, sha256, err);
}

/* As the pin's address names it, or as a browser saves it from GitHub: llvm-6.3.0.tar.gz. */
static bool has_name_of_pin(struct pool *pool, const struct release *release, const char *name)
{
	if (!release->archive.url || !release->archive.sha256)
		return false;

	const char *url = url_public(pool, release->archive.url), *last = path_name(url);
	const char *project = text_capture(pool, url, "/([^/]+)/archive/");

	return text_equal(name, last) ||
	       (project &&
		text_equal(name, text_format(pool, "%s-%s", project, last + (*last == 'v'))));
}

static bool get_archive(struct pool *pool, const struct cache *cache,
			const struct source_request *request, struct source *source,
			struct cache_entry *entry, struct error *err)
{
	const struct release *release = request->release;
	const char *path = request->given, *sha256 = NULL, *name = url_public(pool, path);
	struct cache_request wanted = { .kind = "source", .what = name, .fill = fill_from_file };
	struct release other = { .archive.url = url_is(path) ? path : NULL };
	AUTO_POOL struct pool download = { 0 };

	if (url_is(path) ? !download_given(&download, cache, path, &path, &sha256, err)
			 : !digest_of_file(pool, path, &sha256, err))
		return false;
	if (!text_equal(sha256, release->archive.sha256) && !strstr(request->given, "#sha256=") &&
	    has_name_of_pin(pool, release, path_name(name)))
		return fail(
			err,
			"download and copy it again; if you mean it to be a source of your own, "
			"give the file another name",
			"%s has the name of the archive pinned for oneAPI %s, but its SHA-256 is "
			"%s, not %s",
			name, release->version, sha256, release->archive.sha256);
	wanted.data = path;
	names_add_all(pool, &wanted.key, "archive", sha256, NULL);
	if (!cache_get(pool, cache, &wanted, entry, err))
		return fail_in(err, "%s", name);
	if (text_equal(sha256, release->archive.sha256)) {
		source->provenance = describe(pool, release, release->commit, sha256, true);
		return true;
	}
	log_warning("%s is not the archive pinned for oneAPI %s; its SHA-256 is %s", name,
		    release->version, sha256);
	source->provenance = describe(pool, &other, NULL, sha256, false);
	return true;
}

static bool get_directory(struct pool *pool, const struct cache *cache, const char *path,
			  struct source *source, struct cache_entry *entry, struct error *err)
{
	struct source_directory directory;
	struct cache_request wanted = {
		.kind = "source", .what = path, .fill = fill_from_directory, .data = &directory
	};

	if (!source_tree_locate(pool, path, &directory, err))
		return false;
	wanted.key = directory.digests;
	source->provenance = describe(pool, &(struct release){ 0 }, NULL, NULL, false);
	return cache_get(pool, cache, &wanted, entry, err);
}

bool source_get(struct pool *pool, const struct cache *cache, const struct source_request *request,
		struct source *source, struct error *err)
{
	struct cache_entry entry;
	bool ok;

	*source = (struct source){ 0 };
	if (!request->given)
		ok = get_release(pool, cache, request, source, &entry, err);
	else if (path_is_directory(request->given))
		ok = get_directory(pool, cache, request->given, source, &entry, err);
	else
		ok = get_archive(pool, cache, request, source, &entry, err);
	if (!ok)
		return false;
	source->tree = entry.tree;
	source->sha256 = entry.sha256;
	json_object_set_new(source->provenance, "tree_sha256", json_string(entry.sha256));
	return true;
}
