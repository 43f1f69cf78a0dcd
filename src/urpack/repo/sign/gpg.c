#include "urpack/repo/sign/gpg.h"

#include <errno.h>
#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "urpack/model/listing.h"

static void drop_context(gpgme_ctx_t *context)
{
	gpgme_release(*context);
}

static void drop_data(gpgme_data_t *data)
{
	gpgme_data_release(*data);
}

static void drop_key(void *key)
{
	gpgme_key_unref(key);
}

#define AUTO_CONTEXT AUTO(drop_context)
#define AUTO_DATA AUTO(drop_data)

static bool gpg_failed(gpgme_error_t code, const char *action, struct error *err)
{
	const char *remedy = "check that gpg can use the key: echo | gpg --clearsign -u KEY";
	char cause[256] = "";

	if (gpgme_err_code(code) == GPG_ERR_NO_PASSPHRASE ||
	    gpgme_err_code(code) == GPG_ERR_BAD_PASSPHRASE)
		remedy = "put the key's passphrase in a file, and pass --passphrase-file";
	gpgme_strerror_r(code, cause, sizeof(cause) - 1);
	return fail(err, remedy, "gpg cannot %s: %s", action, cause);
}

static gpgme_error_t give_passphrase(void *passphrase, const char *hint, const char *info,
				     int was_bad, int fd)
{
	(void)hint, (void)info;
	if (!passphrase || was_bad)
		return gpgme_error(passphrase ? GPG_ERR_BAD_PASSPHRASE : GPG_ERR_NO_PASSPHRASE);
	if (gpgme_io_writen(fd, passphrase, strlen(passphrase)) || gpgme_io_writen(fd, "\n", 1))
		return gpgme_error_from_syserror();
	return 0;
}

static ssize_t append(void *buffer, const void *data, size_t size)
{
	/* A message is unpacked before its signature is checked, and could be of any size. */
	if (((struct buffer *)buffer)->size > LISTING_SIZE_LIMIT) {
		errno = EFBIG;
		return -1;
	}
	buffer_add(buffer, data, size);
	return (ssize_t)size;
}

static gpgme_error_t data_into(struct buffer *buffer, gpgme_data_t *data)
{
	static const struct gpgme_data_cbs callbacks = { .write = append };

	return gpgme_data_new_from_cbs(data, (gpgme_data_cbs_t)&callbacks, buffer);
}

bool gpg_setup(struct error *err)
{
	gpgme_check_version(NULL); /* which also sets the library up */
	return !gpgme_engine_check_version(GPGME_PROTOCOL_OpenPGP) ||
	       fail(err, "install GnuPG (gnupg, gnupg2 or gpg2)", "gpg is not installed");
}

static bool collect_keys(struct pool *pool, gpgme_ctx_t context, struct gpg_keys *keys,
			 struct error *err)
{
	gpgme_error_t code;
	gpgme_key_t key;

	*keys = (struct gpg_keys){ 0 };
	while (!(code = gpgme_op_keylist_next(context, &key))) {
		pool_defer(pool, drop_key, key);
		LIST_ADD(pool, *keys, key);
	}
	return gpgme_err_code(code) == GPG_ERR_EOF || gpg_failed(code, "list keys", err);
}

bool gpg_secret_keys(struct pool *pool, const char *name, struct gpg_keys *keys, struct error *err)
{
	AUTO_CONTEXT gpgme_ctx_t context = NULL;
	gpgme_error_t code;

	if ((code = gpgme_new(&context)) || (code = gpgme_op_keylist_start(context, name, 1)))
		return gpg_failed(code, "list keys", err);
	return collect_keys(pool, context, keys, err);
}

/* The user may have no GnuPG home, and the keys in one must not count. */
static bool use_empty_home(struct pool *pool, gpgme_ctx_t context, struct error *err)
{
	const char *home;

	if (!directory_temporary(pool, "gnupg", &home, err) ||
	    !file_write(path_join(pool, home, "gpg.conf"), 0600, text_bytes("no-autostart\n"), err))
		return false;

	gpgme_error_t code = gpgme_ctx_set_engine_info(context, GPGME_PROTOCOL_OpenPGP, NULL, home);

	return !code || gpg_failed(code, "start", err);
}

bool gpg_read_keys(struct pool *pool, struct bytes exported, struct gpg_keys *keys,
		   struct error *err)
{
	AUTO_DATA gpgme_data_t input = NULL;
	AUTO_CONTEXT gpgme_ctx_t context = NULL;
	gpgme_error_t code;

	if ((code = gpgme_new(&context)) ||
	    (code = gpgme_data_new_from_mem(&input, exported.data, exported.size, 0)))
		return gpg_failed(code, "start", err);
	if (!use_empty_home(pool, context, err))
		return false;
	if ((code = gpgme_op_keylist_from_data_start(context, input, 0)))
		return gpg_failed(code, "list keys", err);
	return collect_keys(pool, context, keys, err);
}

/* gpgme cannot filter an export, and rpm 4 would trust a subkey whatever revokes it. */
bool gpg_export(struct pool *pool, const char *fingerprint, bool as_text, struct bytes *exported,
		struct error *err)
{
	struct process process = { 0 };
	const char *directory;

	if (!directory_temporary(pool, "key", &directory, err))
		return false;

	const char *path = path_join(pool, directory, "key");

	names_add_all(pool, &process.argv, gpgme_get_dirinfo("gpg-name"), "--batch",
		      as_text ? "--armor" : "--no-armor", "--export-options=export-minimal",
		      "--export-filter=drop-subkey=revoked -t", "--output", path, "--export",
		      fingerprint, NULL);
	return process_check(pool, &process, NULL, err) &&
	       file_read(pool, path, LISTING_SIZE_LIMIT, exported, err);
}

bool gpg_list_signatures(struct pool *pool, const char *fingerprint, const char **records,
			 struct error *err)
{
	struct process process = { 0 };
	struct process_result result;

	names_add_all(pool, &process.argv, gpgme_get_dirinfo("gpg-name"), "--batch",
		      "--with-colons", "--list-sigs", fingerprint, NULL);
	if (!process_check(pool, &process, &result, err))
		return false;
	*records = result.output;
	return true;
}

bool gpg_find_signatory(struct pool *pool, const char *fingerprint, struct gpg_signatory *signatory,
			struct error *err)
{
	char *exactly = text_format(pool, "%s!", fingerprint);
	AUTO_CONTEXT gpgme_ctx_t context = NULL;
	gpgme_error_t code;

	if ((code = gpgme_new(&context)) ||
	    (code = gpgme_get_key(context, exactly, &signatory->key, 1)))
		return gpg_failed(code, "find the key", err);
	pool_defer(pool, drop_key, signatory->key);
	/* gpgme 2 remembers the '!'. Earlier ones give gpg this field, which they never free. */
	signatory->key->subkeys->keyid = exactly;
	signatory->fingerprint = fingerprint;
	return true;
}

static bool is_among(struct gpg_signatories signatories, const char *fingerprint)
{
	FOR_EACH(signatory, signatories)
		if (text_equal(signatory->fingerprint, fingerprint))
			return true;
	return false;
}

static bool is_armoured(enum gpg_form form)
{
	return form == GPG_DETACHED || form == GPG_INLINE;
}

/* gpg.conf can add signers, and change the digest, the armour and the kind of signature. */
static bool is_as_asked(gpgme_new_signature_t made, struct gpg_signatories signatories,
			enum gpg_form form, struct bytes signature)
{
	bool is_text = signature.size && *(const char *)signature.data == '-';
	size_t count = 0;

	for (; made; made = made->next, count++) {
		if (made->hash_algo < GPGME_MD_SHA256 || made->hash_algo > GPGME_MD_SHA512)
			return false;
		if (!is_among(signatories, made->fpr) ||
		    (form == GPG_PACKET && made->sig_class != 0))
			return false;
	}
	return count == signatories.count && signature.size && is_text == is_armoured(form);
}

bool gpg_sign(struct pool *pool, struct gpg_signatories signatories, const char *passphrase,
	      enum gpg_form form, struct bytes content, struct bytes *signature, struct error *err)
{
	static const gpgme_sig_mode_t modes[] = {
		[GPG_PACKET] = GPGME_SIG_MODE_DETACH,
		[GPG_DETACHED] = GPGME_SIG_MODE_DETACH,
		[GPG_INLINE] = GPGME_SIG_MODE_CLEAR,
		[GPG_MESSAGE] = GPGME_SIG_MODE_NORMAL,
	};
	struct buffer out = { .pool = pool };
	AUTO_DATA gpgme_data_t input = NULL, output = NULL;
	AUTO_CONTEXT gpgme_ctx_t context = NULL;
	gpgme_error_t code;

	if ((code = gpgme_new(&context)) || (code = data_into(&out, &output)) ||
	    (code = gpgme_data_new_from_mem(&input, content.data, content.size, 0)))
		return gpg_failed(code, "start", err);
	gpgme_set_armor(context, is_armoured(form));
	/* Only a user at a terminal can answer gpg's own prompt. */
	if (passphrase || !isatty(STDIN_FILENO)) {
		gpgme_set_pinentry_mode(context, GPGME_PINENTRY_MODE_LOOPBACK);
		gpgme_set_passphrase_cb(context, give_passphrase, (void *)passphrase);
	}
	for (size_t i = 0; i < signatories.count && !code; i++)
		code = gpgme_signers_add(context, signatories.items[i].key);
	if (code || (code = gpgme_op_sign(context, input, output, modes[form])))
		return gpg_failed(code, "sign", err);
	*signature = buffer_bytes(&out);
	return is_as_asked(gpgme_op_sign_result(context)->signatures, signatories, form,
			   *signature) ||
	       fail(err, "take armor, textmode, local-user and digest-algo out of gpg.conf",
		    "gpg did not make one plain SHA-2 signature for each key");
}

static bool import_keys(gpgme_ctx_t context, struct bytes exported, struct error *err)
{
	AUTO_DATA gpgme_data_t keys = NULL;
	gpgme_error_t code;

	if ((code = gpgme_data_new_from_mem(&keys, exported.data, exported.size, 0)) ||
	    (code = gpgme_op_import(context, keys)))
		return gpg_failed(code, "read the key", err);
	return gpgme_op_import_result(context)->imported ||
	       fail(err, "give a key as gpg --export writes it", "gpg finds no public key in it");
}

bool gpg_verify(struct pool *pool, struct bytes exported, struct bytes signed_content,
		struct gpg_message *message, struct error *err)
{
	struct buffer out = { .pool = pool };
	AUTO_DATA gpgme_data_t input = NULL, output = NULL;
	AUTO_CONTEXT gpgme_ctx_t context = NULL;
	struct names good = { 0 };
	gpgme_error_t code;

	*message = (struct gpg_message){ 0 };
	if ((code = gpgme_new(&context)) || (code = data_into(&out, &output)) ||
	    (code = gpgme_data_new_from_mem(&input, signed_content.data, signed_content.size, 0)))
		return gpg_failed(code, "start", err);
	if (!use_empty_home(pool, context, err) || !import_keys(context, exported, err))
		return false;
	/* What gpg cannot read has no good signature. */
	if (gpgme_op_verify(context, input, NULL, output))
		return true;
	for (gpgme_signature_t found = gpgme_op_verify_result(context)->signatures; found;
	     found = found->next)
		if (!found->status && !found->wrong_key_usage)
			names_add(pool, &good, text_copy(pool, found->fpr));
	FOR_EACH(made_by, good) {
		gpgme_key_t key;

		if ((code = gpgme_get_key(context, *made_by, &key, 0)))
			return gpg_failed(code, "find the key", err);
		pool_defer(pool, drop_key, key);
		LIST_ADD(pool, message->signatures, { key->subkeys->fpr, *made_by });
	}
	message->content = buffer_bytes(&out);
	return true;
}
