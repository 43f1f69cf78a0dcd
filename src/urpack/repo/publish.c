#include "urpack/repo/publish.h"

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "urpack/repo/intake/generated.h"
#include "urpack/repo/intake/intake.h"
#include "urpack/repo/sign/rpm_signature.h"
#include "urpack/repo/takeover.h"

enum {
	CLOCK_TOLERANCE_SECONDS = 60
};

/* Takes the address and the way of signing from the request, or else as the site remembers them. */
static bool apply_settings(struct site *site, const struct publish_request *request,
			   const char *base_url, struct error *err)
{
	struct listing *listing = &site->listing;

	if (listing->mirror_of)
		return fail(err, "publish to its origin, and run 'urpack mirror' again",
			    "%s is a mirror of %s", site->top, listing->mirror_of);
	if (!site_set_address(site, base_url, err))
		return false;
	if (listing->is_signed && request->is_unsigned)
		return fail(err, "leave out --unsigned",
			    "%s is signed, and its clients would refuse it unsigned", site->top);
	if (!listing->is_signed && request->key_names.count)
		return fail(err, "publish its packages/ to a new --output",
			    "%s is unsigned, and signing would change its published packages",
			    site->top);
	if (listing->is_signed && !request->key_names.count && !listing->signing_keys.count)
		return fail_usage(err, "pass --sign-key KEY, or --unsigned for a trial",
				  "repo needs a key to sign with");
	return true;
}

/* The owner of the signing key stands in for the built-in manifest's placeholder. */
static struct manifest name_publisher(struct pool *pool, const struct manifest *given,
				      const struct signer *signer, struct listing *listing)
{
	struct manifest manifest = *given;
	struct package_settings *package = &manifest.package;
	const char *owner = signer ? signer->keys.items[0].user_id : "";

	if (text_matches(owner, "^[^ <>]+@[^ <>]+$"))
		owner = text_format(pool, "%s <%s>", owner, owner);
	if (text_ends(package->maintainer, ".invalid>") && text_is_line(owner) &&
	    text_matches(owner, "^[^<>]+ <[^ <>]+>$"))
		package->maintainer = owner;
	listing->publisher =
		json_keep(pool, json_pack("{ss ss so}", "vendor", package->vendor, "maintainer",
					  package->maintainer, "oneapi_roots",
					  json_names(package->oneapi_roots)));
	return manifest;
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
	if (listing->date - now > CLOCK_TOLERANCE_SECONDS)
		log_warning(
			"this machine's clock is %lld minutes behind the site's last publish, "
			"whose date new indexes keep; set the clock, or pass --reset-date if it "
			"is right",
			(long long)(listing->date - now) / 60);
	return now >= listing->date ? now : listing->date + 1;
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

static bool update_packages(const struct package_maker *maker,
			    const struct publish_request *request, struct names paths,
			    struct names *signed_again, struct error *err)
{
	struct pool *pool = maker->pool;
	struct site *site = maker->site;

	/* Signing again comes last, so that it passes over the packages that this run replaces. */
	return withdrawal_apply(pool, &site->listing, request->withdraw, err) &&
	       withdrawal_undo(pool, site, request->restore, paths, err) &&
	       site_gather(site, err) && takeover_rename(pool, site, err) &&
	       intake_add(pool, site, maker->signer, paths, err) &&
	       metapackages_update(maker, err) && release_packages_update(maker, err) &&
	       (!maker->signer ||
		rpm_signatures_renew(pool, site, maker->signer, signed_again, err));
}

static void describe(const struct indexes *indexes, struct entries before,
		     struct publish_result *result)
{
	struct pool *pool = indexes->pool;
	struct entries entries = indexes->listing->entries;

	result->base_url = indexes->base_url;
	result->served = indexes->served.count;
	result->keys = indexes->listing->signing_keys;
	for (size_t i = 0; i < entries.count; i++) {
		if (i >= before.count)
			names_add(pool, &result->added, entries.items[i].path);
		else if (entries.items[i].withdrawn && !before.items[i].withdrawn)
			names_add(pool, &result->withdrawn, before.items[i].path);
		else if (!entries.items[i].withdrawn && before.items[i].withdrawn)
			names_add(pool, &result->restored, entries.items[i].path);
	}
}

bool publish(struct pool *pool, const struct publish_request *request,
	     struct publish_result *result, struct error *err)
{
	struct listing fresh =
		listing_new(pool, request->manifest->package.name, !request->is_unsigned);
	struct signer opened, *signer = NULL;
	const char *base_url;
	struct names paths;
	struct site *site;

	*result = (struct publish_result){ .verdict.pool = pool };
	if (!site_clean_url(pool, request->base_url, &base_url, err) ||
	    !find_packages(pool, request, &paths, err) ||
	    !site_open(pool, request->site, fresh, &site, err) || !takeover_recall(pool, site, err))
		return false;

	struct listing *listing = &site->listing, before = listing_copy(pool, listing);

	if (!apply_settings(site, request, base_url, err))
		return false;
	if (listing->is_signed) {
		signer = &opened;
		if (!signer_open(pool, request->key_names, request->passphrase_file, listing,
				 signer, err))
			return false;
	}

	const struct manifest manifest = name_publisher(pool, request->manifest, signer, listing);
	const struct package_maker maker = { pool, site, signer, &manifest.package };

	if (!update_packages(&maker, request, paths, &result->signed_again, err))
		return false;

	struct indexes indexes = indexes_begin(pool, site->top, listing, signer,
					       choose_date(site, request->reset_date));

	describe(&indexes, before.entries, result);
	if (!judge_publish(&result->verdict, &before, &indexes, err) ||
	    (!request->force && !request->dry_run && !judge_refuse_harm(&result->verdict, err)))
		return false;
	return indexes_add_signed(&indexes, site->work, err) &&
	       indexes_add_unsigned(&indexes, &manifest, err) &&
	       (request->dry_run || site_commit(site, &indexes, err));
}
