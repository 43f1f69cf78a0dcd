#include "urpack/repo/sign/signer.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "urpack/repo/sign/subkeys.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
	PASSPHRASE_FILE_LIMIT = 4096
};

bool signer_sign(struct pool *pool, const struct signer *signer, enum signed_by signers,
		 enum gpg_form form, struct bytes content, struct bytes *signature,
		 struct error *err)
{
	struct gpg_signatories signatories = signer->signatories;

	if (signers == BY_FIRST_KEY)
		signatories.count = 1;
	return gpg_sign(pool, signatories, signer->passphrase, form, content, signature, err);
}

/* The digits of a fingerprint or key id, however it is grouped; NULL for any other name. */
static const char *digits_of(struct pool *pool, const char *name)
{
	const char *joined = names_join(pool, names_split(pool, text_upper(pool, name), " "), "");
	const char *id = text_starts(joined, "0X") ? joined + 2 : joined;

	return text_capture(pool, id, "^([0-9A-F]{8}|[0-9A-F]{16}|[0-9A-F]{40}|[0-9A-F]{64})!?$");
}

static bool can_sign(gpgme_key_t key)
{
	for (gpgme_subkey_t subkey = key->subkeys; subkey; subkey = subkey->next)
		if (key->uids && subkey_can_sign(key, subkey))
			return true;
	return false;
}

static void explain_unusable(gpgme_key_t key, struct error *err)
{
	for (gpgme_subkey_t subkey = key->subkeys; subkey; subkey = subkey->next) {
		if (subkey_lasts(key, subkey, 0) && !subkey->secret) {
			error_set(err, "import it, or connect the card that holds it",
				  "the secret of %s, which would sign, is not here", subkey->fpr);
			return;
		}
	}
	error_set(err,
		  "extend it with gpg --quick-set-expire, add a subkey with gpg --quick-add-key "
		  "FINGERPRINT rsa4096 sign, or use another",
		  "it has expired, is revoked, or is not for signing");
}

static bool fail_unknown(struct pool *pool, const char *name, struct error *err)
{
	const char *remedy = "check GNUPGHOME and gpg --list-secret-keys, or make a key: " MAKE_KEY;

	if (path_is_file(name))
		remedy = text_format(pool, "run gpg --import %s, and pass the key's fingerprint",
				     shell_word(pool, name));
	return fail(err, remedy, "gpg has no such secret key");
}

static bool find_key(struct pool *pool, const char *name, gpgme_key_t *found, struct error *err)
{
	const char *digits = digits_of(pool, name), *pattern = digits ? digits : name;
	struct names usable = { 0 };
	struct gpg_keys keys;

	/* Without the brackets, hpc@example.org would also name old-hpc@example.org. */
	if (text_matches(name, "^[A-Za-z0-9_][^ <>]*@[^ <>]+$")) {
		if (!gpg_secret_keys(pool, text_format(pool, "<%s>", name), &keys, err))
			return false;
		pattern = keys.count ? text_format(pool, "<%s>", name) : name;
	}
	if (!gpg_secret_keys(pool, pattern, &keys, err))
		return false;
	if (!keys.count)
		return fail_unknown(pool, name, err);
	*found = NULL;
	FOR_EACH(key, keys) {
		if (can_sign(*key)) {
			names_add(pool, &usable, (*key)->subkeys->fpr);
			*found = *key;
		}
	}
	if (usable.count > 1)
		return fail(err, "name one by its fingerprint", "it matches several keys: %s",
			    names_join(pool, usable, ", "));
	if (!*found)
		explain_unusable(keys.items[0], err);
	return *found != NULL;
}

/* A subkey's own number names it alone, and so does the primary key's with a '!' after it. */
static gpgme_subkey_t subkey_named(struct pool *pool, gpgme_key_t key, const char *name)
{
	const char *digits = digits_of(pool, name);

	for (gpgme_subkey_t subkey = key->subkeys; subkey && digits; subkey = subkey->next)
		if (text_equal(subkey->fpr, digits) || text_ends(subkey->keyid, digits))
			return subkey != key->subkeys || text_ends(name, "!") ? subkey : NULL;
	return NULL;
}

static bool choose_subkey(struct pool *pool, const struct listing *listing, const char *name,
			  struct signing_key *key, struct error *err)
{
	gpgme_subkey_t subkey = subkey_named(pool, key->description, name);
	gpgme_key_t published;

	key->is_pinned = subkey != NULL;
	if (!key_as_published(pool, listing, key->fingerprint, &published, err))
		return false;
	if (!subkey)
		subkey = subkey_choose(listing, key->description, published);
	if (!subkey || !subkey_can_sign(key->description, subkey))
		return fail(err,
			    text_format(pool, "pass --sign-key %s, to sign with another subkey",
					key->fingerprint),
			    "it has expired, is revoked, is not for signing, or its secret is not "
			    "here");
	key->signs_with = subkey->fpr;
	return true;
}

static bool add_key(struct pool *pool, const char *name, const struct listing *listing,
		    struct signer *signer, struct error *err)
{
	struct gpg_signatory signatory;
	struct signing_key key = { 0 };
	struct bytes trial;

	if (!find_key(pool, name, &key.description, err))
		return false;
	key.fingerprint = key.description->subkeys->fpr;
	key.user_id = key.description->uids->uid;
	FOR_EACH(earlier, signer->keys)
		if (text_equal(earlier->fingerprint, key.fingerprint))
			return fail_usage(err, "name each key once", "it names a key again");
	if (!choose_subkey(pool, listing, name, &key, err) ||
	    !gpg_find_signatory(pool, key.signs_with, &signatory, err) ||
	    !gpg_sign(pool, (struct gpg_signatories){ &signatory, 1 }, signer->passphrase,
		      GPG_PACKET, text_bytes("trial"), &trial, err) ||
	    !gpg_export(pool, key.fingerprint, false, &key.public_binary, err) ||
	    !gpg_export(pool, key.fingerprint, true, &key.public_text, err))
		return false;
	LIST_ADD(pool, signer->keys, key);
	LIST_ADD(pool, signer->signatories, signatory);
	return true;
}

/* The site goes on without a key that is revoked or has expired, if it has another. */
static bool add_site_keys(struct pool *pool, const struct listing *listing, struct signer *signer,
			  struct error *err)
{
	size_t left = listing->signing_keys.count;

	FOR_EACH(key, listing->signing_keys) {
		const char *name = key->is_pinned ? text_format(pool, "%s!", key->signs_with)
						  : key->fingerprint;
		struct gpg_keys found;

		if (!gpg_secret_keys(pool, key->fingerprint, &found, err))
			return false;
		if (left > 1 && found.count &&
		    (found.items[0]->revoked || found.items[0]->expired)) {
			log_step("dropping key %s, which is revoked or has expired",
				 key->fingerprint);
			left--;
		} else if (!add_key(pool, name, listing, signer, err)) {
			return fail_in(err, "the site's key %s", name);
		}
	}
	return true;
}

struct bytes signer_published_keys(struct pool *pool, const struct listing *listing)
{
	struct buffer text = { .pool = pool };

	FOR_EACH(key, listing->signing_keys)
		buffer_format(&text, "%s", json_get_text(listing->keys, key->fingerprint));
	return buffer_bytes(&text);
}

static void note_keys(struct pool *pool, struct signer *signer, struct listing *listing)
{
	struct bytes before = signer_published_keys(pool, listing);
	struct buffer binary = { .pool = pool };

	listing->signing_keys = (struct site_keys){ 0 };
	FOR_EACH(key, signer->keys) {
		buffer_add(&binary, key->public_binary.data, key->public_binary.size);
		json_object_set_new(listing->keys, key->fingerprint,
				    json_text(key->public_text.data));
		LIST_ADD(pool, listing->signing_keys,
			 { key->fingerprint, key->signs_with, key->is_pinned });
	}
	signer->public_binary = buffer_bytes(&binary);
	signer->public_text = signer_published_keys(pool, listing);
	if (!text_equal(before.data, signer->public_text.data))
		listing->keys_date = time(NULL);
}

/* The first line, as gpg's own --passphrase-file takes it. */
static bool read_passphrase(struct pool *pool, const char *path, const char **passphrase,
			    struct error *err)
{
	struct bytes content;

	if (!file_read(pool, path, PASSPHRASE_FILE_LIMIT, &content, err))
		return fail_in(err, "--passphrase-file");

	const char *text = content.data;

	if (text_starts(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	*passphrase = pool_copy(pool, text, strcspn(text, "\r\n"));
	return true;
}

bool signer_open(struct pool *pool, struct names key_names, const char *passphrase_file,
		 struct listing *listing, struct signer *signer, struct error *err)
{
	*signer = (struct signer){ 0 };
	if (!gpg_setup(err))
		return false;
	if (passphrase_file && !read_passphrase(pool, passphrase_file, &signer->passphrase, err))
		return false;
	FOR_EACH(given, key_names) {
		const char *name = text_trim(pool, *given);

		/*
		 * gpg would take no name for any key; in CI it is a variable that was not set. What
		 * is not one line is not quoted, since it may be the secret key itself.
		 */
		if (!*name || !text_is_line(name))
			return fail_usage(err, "pass a fingerprint, a key id or an address",
					  "--sign-key is not the name of a key");
		if (!add_key(pool, name, listing, signer, err))
			return fail_in(err, "--sign-key %s", name);
	}
	if (!key_names.count && !add_site_keys(pool, listing, signer, err))
		return false;
	note_keys(pool, signer, listing);
	return true;
}

bool signer_describe(struct pool *pool, const struct listing *listing, struct signer *signer,
		     struct error *err)
{
	*signer = (struct signer){ .public_text = signer_published_keys(pool, listing) };
	FOR_EACH(key, listing->signing_keys) {
		gpgme_key_t published;

		if (!key_as_published(pool, listing, key->fingerprint, &published, err))
			return false;
		LIST_ADD(pool, signer->keys,
			 { .fingerprint = key->fingerprint,
			   .signs_with = key->signs_with,
			   .user_id = published && published->uids ? published->uids->uid : "",
			   .description = published });
	}
	return true;
}
