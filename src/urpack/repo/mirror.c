/*
 * The source's signed listing gives the hash of each package and each signed index. Those are
 * copied. The files that hold an address are made here, by the code that makes them for an origin.
 */
#include "urpack/repo/mirror.h"

#include <fcntl.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/url.h"
#include "urpack/archive/limits.h"
#include "urpack/io/digest.h"
#include "urpack/io/download.h"
#include "urpack/repo/site.h"

/* Laid out like the site. It outlives a broken run, so that the next one need not start over. */
#define DOWNLOADS ".urpack-downloads"
#define TRY_AGAIN                                                                                  \
	"run this again, in case the source was changing; if it fails again, repair the source"
#define INDEX_PATH                                                                                 \
	"^(key\\.(asc|gpg)|SHA256SUMS(\\.asc)?|"                                                   \
	"(repodata|dists|channels)(/[A-Za-z0-9][-A-Za-z0-9._+~]*)+)$"

struct mirroring {
	struct pool *pool;
	const struct mirror_request *request;
	struct site *site;
	const char *downloads;
	struct bytes signed_listing; /* empty for an unsigned site */
};

static bool has_hash(const char *path, const char *sha256)
{
	AUTO_POOL struct pool pool = { 0 };
	struct error absent;
	const char *found;

	return sha256 && digest_of_file(&pool, path, &found, &absent) && text_equal(found, sha256);
}

/* Brings a file of the source into the downloads. With no `sha256`, any content will do. */
static bool fetch_file(const struct mirroring *run, const char *path, const char *sha256,
		       struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *source = run->request->source, *to = path_join(&pool, run->downloads, path);
	const char *from = path_join(&pool, source, path), *found;
	struct download download = {
		.sha256 = sha256, .path = to, .remedy = TRY_AGAIN, .quiet = true
	};
	struct bytes content;

	if (has_hash(to, sha256))
		return true;
	if (url_is(source)) {
		names_add(&pool, &download.urls,
			  path_join(&pool, source,
				    indexes_link(&pool, &(struct entry){ .path = path })));
		return directory_create(path_parent(&pool, to), err) &&
		       download_run(&pool, &download, &found, err);
	}
	if (!file_read(&pool, from, READER_SIZE_LIMIT, &content, err))
		return false;
	if (sha256 && !text_equal(digest_of(&pool, content), sha256))
		return fail(err, TRY_AGAIN, "%s is damaged or altered: its SHA-256 should be %s",
			    from, sha256);
	return file_write(to, 0644, content, err);
}

/* For files that are held in memory. The mirror's own copy serves, if it is the right one. */
static bool fetch_content(const struct mirroring *run, const char *path, const char *sha256,
			  struct bytes *content, struct error *err)
{
	const char *own = path_join(run->pool, run->site->top, path);
	bool is_here = has_hash(own, sha256);

	return (is_here || fetch_file(run, path, sha256, err)) &&
	       file_read(run->pool, is_here ? own : path_join(run->pool, run->downloads, path),
			 LISTING_SIZE_LIMIT, content, err);
}

/* With a fingerprint, the keys are the source's own, and only that one of them may count. */
static bool find_trusted_keys(const struct mirroring *run, struct bytes *keys,
			      const char **fingerprint, struct error *err)
{
	struct pool *pool = run->pool;
	const char *named = run->request->key;

	*fingerprint = NULL;
	if (!named) {
		*keys = signer_published_keys(pool, &run->site->listing);
		return true;
	}
	if (path_is_file(named))
		return file_read(pool, named, READER_TEXT_LIMIT, keys, err);
	*fingerprint = text_capture(
		pool, names_join(pool, names_split(pool, text_upper(pool, named), " "), ""),
		"^([0-9A-F]{40}|[0-9A-F]{64})$");
	if (!*fingerprint)
		return fail_usage(err, "give a file with the public key, or its whole fingerprint",
				  "--key is neither a file nor a fingerprint");
	return fetch_content(run, "key.asc", NULL, keys, err);
}

static bool fetch_signed_listing(struct mirroring *run, struct bytes *content,
				 const char **verified_by, struct error *err)
{
	const char *named = run->request->key, *fingerprint;
	struct gpg_message message;
	struct bytes keys;

	if (!gpg_setup(err) || !find_trusted_keys(run, &keys, &fingerprint, err))
		return false;
	if (!fetch_content(run, SIGNED_LISTING_FILE, NULL, &run->signed_listing, err))
		return fail(err,
			    "check the source; a site of urpack 0.2 or earlier must be published "
			    "once more, and an unsigned one needs --unsigned",
			    "%s", text_copy(run->pool, err->cause));
	if (!gpg_verify(run->pool, keys, run->signed_listing, &message, err))
		return fail_in(err, "--key");
	*content = message.content;
	FOR_EACH(signature, message.signatures)
		if (!*verified_by && (!fingerprint || text_equal(signature->key, fingerprint)))
			*verified_by = signature->key;
	return *verified_by ||
	       fail(err,
		    named && run->site->listing.format
			    ? "leave out --key, so that the mirror follows the site's changes of "
			      "key"
			    : "ask the publisher for the site's present key, and give it to --key",
		    "the source's " SIGNED_LISTING_FILE " is altered, or is not signed by %s",
		    named ? "the key that --key names" : "a key that the mirror knows");
}

static bool fetch_listing(struct mirroring *run, struct listing *source, const char **verified_by,
			  struct error *err)
{
	const struct listing *own = &run->site->listing;
	struct bytes content;

	if (!(own->is_signed ? fetch_signed_listing(run, &content, verified_by, err)
			     : fetch_content(run, LISTING_FILE, NULL, &content, err)) ||
	    !listing_parse(run->pool, "the source's " LISTING_FILE, content, source, err))
		return false;
	if (source->format < LISTING_FORMAT)
		return fail(err, "publish it once more with this urpack",
			    "the source was published by an earlier urpack");
	if (source->is_signed != own->is_signed ||
	    source->is_signed != !!source->signing_keys.count)
		return fail(err, "name its key with --key, and copy it to an empty directory",
			    "the source is signed, so it must be verified");
	if (own->format && !text_equal(source->name, own->name))
		return fail(err, "copy it to an empty directory",
			    "the source is the site %s, and this is a mirror of %s", source->name,
			    own->name);
	return true;
}

static bool check_directory(const struct site *site, const struct mirror_request *request,
			    struct error *err)
{
	const struct listing *own = &site->listing;

	if (own->format && !own->mirror_of)
		return fail(err, "choose an empty directory",
			    "%s is a site of its own, which a mirror would overwrite", site->top);
	if (own->is_signed ? request->is_unsigned : request->key != NULL)
		return fail(err, "choose an empty directory", "%s is a mirror of %s site",
			    site->top, own->is_signed ? "a signed" : "an unsigned");
	if (own->is_signed && !own->format && !request->key)
		return fail_usage(err, "pass --key FILE or --key FINGERPRINT, or else --unsigned",
				  "mirror needs the key that signs the site");
	return true;
}

/* The source's listing becomes the mirror's. Packages that it no longer names go at once. */
static void adopt_listing(const struct mirroring *run, struct listing source)
{
	struct listing *own = &run->site->listing;
	const char *from = run->request->source;

	FOR_EACH(entry, own->entries)
		if (!listing_find(&source, entry->path))
			json_object_set_new(own->retired, entry->path, json_integer(0));
	source.retired = own->retired;
	source.base_url = own->base_url;
	source.mirror_of = url_is(from) ? url_public(run->pool, from) : "a directory";
	*own = source;
}

static bool copy_indexes(const struct mirroring *run, struct indexes *indexes, struct error *err)
{
	const char *name, *path;
	const json_t *set, *sha256;

	json_object_foreach(indexes->listing->indexes, name, set) {
		json_object_foreach(json_object_get(set, "files"), path, sha256) {
			const char *package =
				text_capture(run->pool, path, "^channels/[^/]+/(.*)$");
			struct index_file file = { .path = path };

			if (!json_is_string(sha256) || !text_matches(path, INDEX_PATH))
				return fail(err, "publish the source again",
					    "the source's listing names a file that no site has");
			file.copy_of = package ? listing_find(indexes->listing, package) : NULL;
			if (!file.copy_of && !fetch_content(run, path, json_string_value(sha256),
							    &file.content, err))
				return false;
			LIST_ADD(run->pool, indexes->files, file);
		}
	}
	if (run->signed_listing.size)
		indexes_add(indexes, SIGNED_LISTING_FILE, run->signed_listing);
	return true;
}

/* Nothing leaves the downloads until all are there. */
static bool copy_packages(const struct mirroring *run, struct entries served, struct names *copied,
			  struct error *err)
{
	struct pool *pool = run->pool;
	struct entries missing = { 0 };

	FOR_EACH(entry, served)
		if (!has_hash(path_join(pool, run->site->top, entry->path), entry->sha256))
			LIST_ADD(pool, missing, *entry);
	FOR_EACH(entry, missing) {
		names_add(pool, copied, entry->path);
		log_step("copying %zu of %zu: %s", copied->count, missing.count, entry->path);
		if (!fetch_file(run, entry->path, entry->sha256, err))
			return false;
	}
	FOR_EACH(path, *copied) {
		const char *from = path_join(pool, run->downloads, *path);
		const char *to = path_join(pool, run->site->work, *path);
		AUTO_FD int fd = open(from, O_RDONLY | O_CLOEXEC);

		if (!directory_create(path_parent(pool, to), err))
			return false;
		/* A link, so that a run which is killed from here on loses no download. */
		if (fd < 0 || fsync(fd) < 0 || (link(from, to) < 0 && rename(from, to) < 0))
			return fail_errno(err, "cannot write %s: %m", to);
	}
	return true;
}

/* The page names the origin's publisher. */
static bool read_publisher(struct pool *pool, const struct listing *listing,
			   struct manifest *manifest, struct error *err)
{
	struct package_settings *package = &manifest->package;

	if (!manifest_load(pool, NULL, manifest, err))
		return false;
	package->name = listing->name;
	package->vendor = json_get_text(listing->publisher, "vendor");
	package->maintainer = json_get_text(listing->publisher, "maintainer");
	package->oneapi_roots = json_get_names(pool, listing->publisher, "oneapi_roots");
	return (package->vendor && package->maintainer) ||
	       fail(err, "publish the source again", "the source's listing names no publisher");
}

static bool copy_site(const struct mirroring *run, struct mirror_result *result, struct error *err)
{
	struct pool *pool = run->pool;
	const struct listing *listing = &run->site->listing;
	struct manifest manifest;
	struct signer signer;
	struct indexes indexes = indexes_begin(pool, run->site->top, listing,
					       listing->is_signed ? &signer : NULL, listing->date);

	result->base_url = listing->base_url;
	result->served = indexes.served.count;
	/* The indexes come first, since the source may replace them while the packages arrive. */
	return signer_describe(pool, listing, &signer, err) &&
	       read_publisher(pool, listing, &manifest, err) && copy_indexes(run, &indexes, err) &&
	       copy_packages(run, indexes.served, &result->copied, err) &&
	       indexes_add_unsigned(&indexes, &manifest, err) &&
	       site_commit(run->site, &indexes, err) && directory_remove(run->downloads, err);
}

bool mirror(struct pool *pool, const struct mirror_request *request, struct mirror_result *result,
	    struct error *err)
{
	struct listing source, fresh = listing_new(pool, "oneapi-ur", !request->is_unsigned);
	struct mirroring run = { .pool = pool, .request = request };
	const char *base_url;

	*result = (struct mirror_result){ .verdict.pool = pool };
	if (!site_clean_url(pool, request->base_url, &base_url, err) ||
	    !site_open(pool, request->directory, fresh, &run.site, err))
		return false;

	const struct listing before = run.site->listing;

	run.downloads = path_join(pool, run.site->top, DOWNLOADS);
	if (!check_directory(run.site, request, err) || !site_set_address(run.site, base_url, err))
		return false;
	if (!fetch_listing(&run, &source, &result->verified_by, err))
		return false;
	adopt_listing(&run, source);
	if (source.date < before.date)
		LIST_ADD(pool, result->verdict.harms,
			 { "the source is older than the mirror, and clients would ignore its "
			   "indexes",
			   "copy from a newer source" });
	return judge_trust(&result->verdict, &before, &run.site->listing, err) &&
	       (request->force || judge_refuse_harm(&result->verdict, err)) &&
	       copy_site(&run, result, err);
}
