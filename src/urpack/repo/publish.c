#include "urpack/repo/publish.h"

#include <string.h>
#include <sys/stat.h>

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/url.h"
#include "urpack/repo/intake/intake.h"
#include "urpack/repo/sign/rpm_signature.h"

enum {
	LONGEST_URL = 1000,
	CLOCK_TOLERANCE_SECONDS = 60
};

static bool clean_url(struct pool *pool, const char *given, const char **clean, struct error *err)
{
	const char *trimmed = text_trim(pool, given);
	char *url = text_copy(pool, url_public(pool, trimmed));

	if (!text_equal(url, trimmed))
		log_warning("--base-url: the user, password and query are left out of the site; "
			    "each client must be given its own");
	/* The message does not quote it, since even a bad address may hold a password. */
	if (!text_matches(url, "^(https?://[^/]|file:///[^/])") || strlen(url) > LONGEST_URL)
		return fail_usage(err, "give the address at which clients will find the site",
				  "--base-url: expected up to %d bytes that start with https://, "
				  "http:// or file:///",
				  LONGEST_URL);
	/* dnf would expand a $, and cut the address at a comma or a space. */
	if (!text_matches(url, "^[][A-Za-z0-9._~:/%+@=&'()-]+$"))
		return fail_usage(err, "percent-encode it, as %20 for a space",
				  "--base-url holds a character that package managers misread");
	for (size_t end = strlen(url); url[--end] == '/';)
		url[end] = '\0';
	*clean = url;
	return true;
}

static bool check_signing(const struct site *site, bool is_signed, struct error *err)
{
	if (site->listing.is_signed && !is_signed)
		return fail(err, "pass --sign-key",
			    "%s is signed, and its clients would refuse it unsigned", site->top);
	if (!site->listing.is_signed && is_signed)
		return fail(err, "publish the packages to a new --output",
			    "%s is unsigned, and signing would change its published packages",
			    site->top);
	return true;
}

/* apt and gpgv get the keys that sign today. rpm also needs those that signed older packages. */
static void add_keys(struct indexes *indexes, json_t *known)
{
	struct buffer binary = { .pool = indexes->pool }, text = { .pool = indexes->pool };
	struct names needed = { 0 };

	FOR_EACH(key, indexes->signer->keys) {
		buffer_add(&binary, key->public_binary.data, key->public_binary.size);
		json_object_set_new(known, key->fingerprint, json_text(key->public_text.data));
		names_add(indexes->pool, &needed, key->fingerprint);
	}
	FOR_EACH(entry, indexes->served)
		if (entry->key && json_get_text(known, entry->key))
			names_add_once(indexes->pool, &needed, entry->key);
	FOR_EACH(fingerprint, needed)
		buffer_format(&text, "%s", json_get_text(known, *fingerprint));
	indexes->public_keys = buffer_bytes(&text);
	indexes_add(indexes, "key.asc", indexes->public_keys);
	indexes_add(indexes, "key.gpg", buffer_bytes(&binary));
}

/* apt and dnf ignore an index that is older than the one they have, so the date never goes back. */
static time_t choose_date(struct site *site, bool reset)
{
	struct listing *listing = &site->listing;
	time_t now = time(NULL);

	if (reset) {
		json_object_clear(listing->indexes);
		return now;
	}
	if (!listing->date)
		listing->date = indexes_read_date(site->top);
	if (listing->date - now > CLOCK_TOLERANCE_SECONDS)
		log_warning(
			"this machine's clock is %lld minutes behind the site's last publish, "
			"whose date new indexes keep; set the clock, or pass --reset-date if it "
			"is right",
			(long long)(listing->date - now) / 60);
	return now >= listing->date ? now : listing->date + 1;
}

static bool write_site(struct indexes *indexes, struct site *site, const struct manifest *manifest,
		       struct error *err)
{
	indexes->top = site->top;
	indexes->listing = &site->listing;
	indexes->served = listing_served(indexes->pool, &site->listing);
	indexes->channels = channels_of(indexes->pool, &site->listing);
	if (indexes->signer)
		add_keys(indexes, site->listing.keys);
	return dnf_add(indexes, site->work, err) && apt_add(indexes, err) &&
	       simple_add(indexes, err) && recipes_add(indexes, err) &&
	       catalogue_add(indexes, err) && page_add(indexes, manifest, err) &&
	       site_commit(site, indexes, err);
}

/* A site that exists may have a quiet week. A new one with nothing in it is a mistake. */
static bool find_packages(struct pool *pool, const struct publish_request *request,
			  struct names *paths, struct error *err)
{
	if (!intake_find(pool, request->packages, paths, err))
		return false;
	if (paths->count)
		return true;
	if (!path_is_file(path_join(pool, request->site, LISTING_FILE)))
		return fail(err, "run 'urpack build' first", "there is no package in %s",
			    request->packages);
	log_step("there is no package in %s, so the site keeps those that it has",
		 request->packages);
	return true;
}

static bool update_packages(struct pool *pool, const struct publish_request *request,
			    struct site *site, const struct signer *signer, struct names paths,
			    struct names *signed_again, struct error *err)
{
	if (!withdrawal_apply(pool, &site->listing, request->withdraw, err) ||
	    !site_gather(site, err))
		return false;
	if (signer && !rpm_signatures_renew(pool, site, signer, signed_again, err))
		return false;
	return intake_add(pool, site, signer, paths, err) &&
	       metapackages_update(pool, site, signer, &request->manifest->package, err);
}

/* `before` are the listing's entries as the last publish left them. */
static void describe(const struct indexes *indexes, struct entries before,
		     struct publish_result *result)
{
	struct pool *pool = indexes->pool;
	struct entries entries = indexes->listing->entries;

	result->base_url = indexes->base_url;
	result->served = indexes->served.count;
	for (size_t i = 0; i < entries.count; i++) {
		if (i >= before.count)
			names_add(pool, &result->added, entries.items[i].path);
		else if (entries.items[i].withdrawn && !before.items[i].withdrawn)
			names_add(pool, &result->withdrawn, before.items[i].path);
	}
	for (size_t i = 0; indexes->signer && i < indexes->signer->keys.count; i++) {
		names_add(pool, &result->fingerprints, indexes->signer->keys.items[i].fingerprint);
		names_add(pool, &result->signed_with, indexes->signer->keys.items[i].signs_with);
	}
}

bool publish(struct pool *pool, const struct publish_request *request,
	     struct publish_result *result, struct error *err)
{
	bool is_signed = request->key_names.count > 0;
	struct listing fresh = listing_new(pool, request->manifest->package.name, is_signed);
	struct signer signer = { 0 };
	struct indexes indexes = { .pool = pool, .signer = is_signed ? &signer : NULL };
	struct entries before = { 0 };
	struct names paths;
	struct site *site;

	*result = (struct publish_result){ 0 };
	/* A web server must get into the directories, whatever umask guards the key. */
	umask(umask(0) & 022);
	if (!clean_url(pool, request->base_url, &indexes.base_url, err) ||
	    !find_packages(pool, request, &paths, err) ||
	    !site_open(pool, request->site, fresh, &site, err) ||
	    !check_signing(site, is_signed, err))
		return false;
	if (is_signed && !signer_open(pool, request->key_names, request->passphrase_file,
				      &site->listing, &signer, err))
		return false;
	indexes.date = choose_date(site, request->reset_date);
	FOR_EACH(entry, site->listing.entries)
		LIST_ADD(pool, before, *entry);
	if (!update_packages(pool, request, site, indexes.signer, paths, &result->signed_again,
			     err) ||
	    !write_site(&indexes, site, request->manifest, err))
		return false;
	gaps_warn(&indexes, before.count);
	describe(&indexes, before, result);
	return true;
}
