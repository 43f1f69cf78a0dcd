#include "urpack/repo/judge.h"

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "urpack/repo/sign/subkeys.h"

#define BY_HAND "each client must then take the keys by hand (docs/publish.md, \"Keys\")"

enum {
	MINIMUM_RSA_BITS = 2048
};

#define add_harm(verdict, remedy, ...)                                                             \
	LIST_ADD((verdict)->pool, (verdict)->harms,                                                \
		 { text_format((verdict)->pool, __VA_ARGS__), remedy })
#define add_effect(verdict, ...)                                                                   \
	names_add((verdict)->pool, &(verdict)->effects, text_format((verdict)->pool, __VA_ARGS__))

static const char *time_text(struct pool *pool, const char *format, time_t moment)
{
	struct tm parts;
	char text[32];

	strftime(text, sizeof(text), format, gmtime_r(&moment, &parts));
	return text_copy(pool, text);
}

static const char *announce_first(struct pool *pool, const struct listing *before,
				  const struct site_key *key, bool key_is_known)
{
	if (before->mirror_of)
		return "the origin changed its key between two runs of this mirror, so copy it "
		       "more "
		       "often; " BY_HAND;
	if (key_is_known && key->is_pinned)
		return text_format(
			pool,
			"publish with --sign-key %s first, and name that subkey once the "
			"nodes have upgraded %s-release",
			key->fingerprint, before->name);
	if (key_is_known)
		return "bring back the secret of a subkey that clients have; if all of those are "
		       "revoked or have expired, " BY_HAND;
	return text_format(pool,
			   "publish with --sign-key %s --sign-key %s until the nodes have upgraded "
			   "%s-release; if the former key is lost or revoked, " BY_HAND,
			   before->signing_keys.items[0].fingerprint, key->fingerprint,
			   before->name);
}

bool judge_trust(struct client_verdict *verdict, const struct listing *before,
		 const struct listing *after, struct error *err)
{
	struct pool *pool = verdict->pool;
	const struct site_key *last = before->signing_keys.items, *key = after->signing_keys.items;
	gpgme_key_t published;

	if (before->base_url && !text_equal(before->base_url, after->base_url))
		add_harm(verdict,
			 "leave out --base-url, unless the site moves and the former address "
			 "redirects to the new one",
			 "the address would change from %s, which clients have, to %s",
			 before->base_url, after->base_url);
	if (!last || !key)
		return true;
	if (!key_as_published(pool, before, key->fingerprint, &published, err))
		return false;
	if (!subkey_lasts(published, subkey_find(published, key->signs_with), 0))
		add_harm(verdict, announce_first(pool, before, key, published != NULL),
			 "clients could no longer verify the site: they have no valid copy of key "
			 "%s, which would sign it",
			 key->signs_with);
	else if (last->signs_with && !text_equal(last->signs_with, key->signs_with))
		add_effect(
			verdict,
			"%s signs from now on. A node that has not upgraded %s-release since that "
			"key was first published must take it by hand.",
			key->signs_with, after->name);
	return true;
}

static void judge_algorithm(struct client_verdict *verdict, gpgme_subkey_t subkey, bool has_rpms)
{
	bool is_short = subkey_is_rsa(subkey) && subkey->length < MINIMUM_RSA_BITS;
	struct names refusers = { 0 };

	if (has_rpms && (is_short || !subkey_is_rsa(subkey)))
		names_add(verdict->pool, &refusers, "RHEL 8");
	if (is_short || subkey->pubkey_algo == GPGME_PK_DSA)
		names_add(verdict->pool, &refusers, "apt 3");
	if (refusers.count)
		add_harm(verdict, "use RSA of 4096 bits: " MAKE_KEY,
			 "%s cannot verify key %s, which is %s of %u bits",
			 names_join(verdict->pool, refusers, " and "), subkey->fpr,
			 gpgme_pubkey_algo_name(subkey->pubkey_algo), subkey->length);
}

static const char *cure_for_sha1(struct pool *pool, gpgme_key_t key, gpgme_subkey_t subkey)
{
	/* Binding a subkey anew would leave its own signature on the primary key as it is. */
	if (subkey != key->subkeys)
		return text_format(
			pool,
			"add another subkey, and give its fingerprint to --sign-key: gpg "
			"--cert-digest-algo SHA512 --quick-add-key %s rsa4096 sign never",
			key->subkeys->fpr);
	return text_format(
		pool, "bind it anew: gpg --cert-digest-algo SHA512 --quick-set-expire %s %s",
		subkey->fpr,
		subkey->expires ? time_text(pool, "%Y%m%dT%H%M%S", (time_t)subkey->expires)
				: "never");
}

static bool judge_strength(struct client_verdict *verdict, gpgme_key_t key, gpgme_subkey_t subkey,
			   bool has_rpms, struct error *err)
{
	bool is_weak;

	judge_algorithm(verdict, subkey, has_rpms);
	if (!subkey_is_weakly_bound(verdict->pool, key, subkey, &is_weak, err))
		return false;
	if (is_weak)
		add_harm(verdict, cure_for_sha1(verdict->pool, key, subkey),
			 "key %s is bound by SHA-1 or a weaker digest, which apt 3 and RHEL 9 "
			 "refuse",
			 subkey->fpr);
	return true;
}

/* A key is judged when it first signs for a kind of client. From then on, it was meant. */
static bool judge_new_keys(struct client_verdict *verdict, const struct listing *before,
			   const struct indexes *after, struct error *err)
{
	bool has_rpms = listing_has_kind(after->listing, ENTRY_RPM);
	bool first_rpms = has_rpms && !listing_has_kind(before, ENTRY_RPM);

	FOR_EACH(key, after->signer->keys) {
		const struct site_key *known = listing_signing_key(before, key->fingerprint);
		gpgme_subkey_t primary = key->description->subkeys;
		gpgme_subkey_t subkey = subkey_find(key->description, key->signs_with);
		bool is_new = !known || first_rpms;

		if (is_new && !judge_strength(verdict, key->description, primary, has_rpms, err))
			return false;
		is_new = is_new ||
			 (known->signs_with && !text_equal(known->signs_with, subkey->fpr));
		if (is_new && subkey != primary &&
		    !judge_strength(verdict, key->description, subkey, has_rpms, err))
			return false;
	}
	return true;
}

/* Whether a later run can go over to a subkey that lasts, or this run announces another key. */
static bool has_successor(const struct listing *before, const struct signer *signer)
{
	const struct signing_key *first = &signer->keys.items[0];

	for (gpgme_subkey_t subkey = first->description->subkeys; subkey; subkey = subkey->next)
		if (!first->is_pinned && subkey_can_sign(first->description, subkey) &&
		    subkey_lasts(first->description, subkey, EXPIRY_NOTICE_DAYS))
			return true;
	FOR_EACH(key, signer->keys)
		if (key != first && !listing_signing_key(before, key->fingerprint))
			return true;
	return false;
}

static void judge_expiry(struct client_verdict *verdict, const struct listing *before,
			 const struct signer *signer)
{
	const struct signing_key *key = &signer->keys.items[0];
	gpgme_subkey_t subkey = subkey_find(key->description, key->signs_with);
	const char *day = time_text(verdict->pool, "%F", subkey_expiry(key->description, subkey));

	if (subkey_lasts(key->description, subkey, EXPIRY_NOTICE_DAYS))
		return;
	if (has_successor(before, signer))
		add_effect(verdict, "Key %s expires on %s. Publish again before that day.",
			   key->signs_with, day);
	else
		add_harm(verdict,
			 "extend it with gpg --quick-set-expire, add a subkey, or go over to "
			 "another "
			 "key; nodes learn of that by upgrading",
			 "key %s expires on %s, and clients will then refuse the site",
			 key->signs_with, day);
}

static void judge_missing_adapters(const struct indexes *indexes)
{
	struct entries adapters = entries_newest_adapters(indexes->pool, indexes->served);

	FOR_EACH(channel, indexes->channels) {
		FOR_EACH(adapter, adapters) {
			bool is_shown = adapter->kind != channel->kind;

			FOR_EACH(entry, channel->entries)
				is_shown |= text_equal(entry->name, adapter->name) &&
					    text_equal(entry->arch, adapter->arch);
			/* Those clients lose nothing that they have, so this is only a warning. */
			if (!is_shown)
				log_warning(
					"clients of %s get no %s, since it needs %s; build it on "
					"their system, with --release N%s%s",
					channel->file, adapter->name,
					libraries_text(indexes->pool, libraries_required(adapter)),
					channel->distribution ? "." : "",
					channel->distribution ? channel->distribution : "");
		}
	}
}

static void judge_label(struct client_verdict *verdict, struct channels channels,
			const struct entry *entry)
{
	struct pool *pool = verdict->pool;

	FOR_EACH(channel, channels) {
		if (channel->kind != entry->kind || !channel->distribution ||
		    !text_ends(entry->version, text_format(pool, ".%s", channel->distribution)) ||
		    libraries_suffice(channel->known, libraries_required(entry)))
			continue;
		add_harm(verdict, "build it on that distribution",
			 "clients of %s could not upgrade to %s: it needs %s, and %s has %s",
			 channel->file, path_name(entry->path),
			 libraries_text(pool, libraries_required(entry)), channel->distribution,
			 libraries_text(pool, channel->known));
	}
}

static bool is_plain_build(struct pool *pool, const struct entry *entry, enum entry_kind kind)
{
	return entry->backend && entry->kind == kind && !entry_distribution(pool, entry);
}

/* A build with a plain number goes to every client of the main channel. */
static void judge_requirements(struct client_verdict *verdict, const struct listing *before,
			       struct entries fresh, enum entry_kind kind)
{
	struct pool *pool = verdict->pool;
	struct system_libraries had = { 0 };
	bool has_clients = false;

	FOR_EACH(entry, before->entries) {
		/* A later build may have been withdrawn just because it needed too much. */
		if (!is_plain_build(pool, entry, kind) || (entry->withdrawn && has_clients))
			continue;
		libraries_raise(&had, libraries_required(entry));
		has_clients = true;
	}
	FOR_EACH(entry, fresh) {
		if (!has_clients || !is_plain_build(pool, entry, kind))
			continue;

		struct names lost = { 0 };

		FOR_EACH(system, distributions)
			if (text_equal(system->manager, "apt") == (kind == ENTRY_DEB) &&
			    distribution_runs(system, had.glibc, had.glibcxx) &&
			    !distribution_runs(system, entry->glibc, entry->glibcxx))
				names_add(pool, &lost, system->name);
		if (lost.count)
			add_harm(verdict,
				 "build it on the oldest system that you serve, or for one "
				 "distribution, as with --release N.el9",
				 "%s needs %s, so upgrades would fail on %s",
				 path_name(entry->path),
				 libraries_text(pool, libraries_required(entry)),
				 names_join(pool, lost, ", "));
	}
}

static void judge_packages(struct client_verdict *verdict, const struct listing *before,
			   const struct indexes *after)
{
	struct entries entries = after->listing->entries, fresh = { 0 };
	struct names withdrawn = { 0 };

	for (size_t i = 0; i < entries.count; i++) {
		const struct entry *entry = &entries.items[i];
		bool was_served = i < before->entries.count && !before->entries.items[i].withdrawn;

		if (!was_served && !entry->withdrawn)
			LIST_ADD(verdict->pool, fresh, *entry);
		if (was_served && entry->withdrawn && entry->backend && entry->name &&
		    entry->kind != ENTRY_WHEEL)
			names_add_once(verdict->pool, &withdrawn, entry->name);
	}
	FOR_EACH(entry, fresh)
		judge_label(verdict, after->channels, entry);
	judge_requirements(verdict, before, fresh, ENTRY_RPM);
	judge_requirements(verdict, before, fresh, ENTRY_DEB);
	judge_missing_adapters(after);
	if (withdrawn.count)
		add_effect(verdict,
			   "Nodes keep the builds of %s that they have. --restore undoes this.",
			   names_join(verdict->pool, withdrawn, ", "));
}

static bool keys_changed(const struct listing *before, const struct listing *after)
{
	return before->signing_keys.count != after->signing_keys.count ||
	       !json_equal(before->keys, after->keys);
}

bool judge_publish(struct client_verdict *verdict, const struct listing *before,
		   const struct indexes *after, struct error *err)
{
	const char *name = after->listing->name;

	if (!judge_trust(verdict, before, after->listing, err))
		return false;
	judge_packages(verdict, before, after);
	if (!after->signer)
		return true;
	if (after->channels.count && before->format && before->format < LISTING_FORMAT)
		add_effect(verdict, "Install %s-release on each node, so that it gets later keys.",
			   name);
	else if (after->channels.count && before->format && keys_changed(before, after->listing))
		add_effect(verdict, "The keys change. Nodes get them by upgrading %s-release.",
			   name);
	judge_expiry(verdict, before, after->signer);
	return judge_new_keys(verdict, before, after, err);
}

bool judge_refuse_harm(const struct client_verdict *verdict, struct error *err)
{
	struct names causes = { 0 }, remedies = { 0 };

	FOR_EACH(harm, verdict->harms) {
		names_add(verdict->pool, &causes, harm->cause);
		names_add_once(verdict->pool, &remedies, harm->remedy);
	}
	names_add(verdict->pool, &remedies, "or pass --force to go on all the same");
	return !causes.count || fail(err, names_join(verdict->pool, remedies, "\n       "),
				     "nothing was written, because %s",
				     names_join(verdict->pool, causes, "\n  and "));
}
