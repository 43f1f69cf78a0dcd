/*
 * oneapi-ur-release: installing it adds the site, and upgrading it brings the site's keys. It does
 * not own the node's .repo or .sources file, so the same package serves mirrors and every channel.
 */
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "urpack/io/digest.h"
#include "urpack/repo/intake/generated.h"

/* What rpm calls each key that the site ever had: 8 digits, or from rpm 6 the fingerprint. */
static const char *rpm_key_names(struct pool *pool, const struct listing *listing)
{
	struct names names = { 0 };
	const char *fingerprint;
	const json_t *key;

	json_object_foreach(listing->keys, fingerprint, key)
		names_add_all(pool, &names, fingerprint + strlen(fingerprint) - 8, fingerprint,
			      NULL);
	return text_lower(pool, names_join(pool, names, " "));
}

static bool fill_script(const struct package_maker *maker, const char *name, const char **script,
			struct error *err)
{
	const struct listing *listing = &maker->site->listing;
	const struct template_value values[] = {
		{ "NAME", listing->name, NULL },
		{ "KEY_NAMES", rpm_key_names(maker->pool, listing), NULL },
		{ 0 },
	};

	return template_fill(
		maker->pool,
		asset_text(path_join(maker->pool, "src/urpack/repo/intake/release", name)),
		escape_shell, values, script, err);
}

static bool describe_for_rpm(const struct package_maker *maker, struct generated_package *package,
			     struct error *err)
{
	struct pool *pool = maker->pool;

	package->arch = "noarch";
	if (maker->signer)
		members_add_file(pool, &package->files,
				 text_format(pool, "etc/pki/rpm-gpg/RPM-GPG-KEY-%s",
					     maker->site->listing.name),
				 0644, maker->signer->public_text);
	return fill_script(maker, "rpm-post.sh", &package->after_install, err) &&
	       fill_script(maker, "rpm-postun.sh", &package->after_removal, err) &&
	       (!maker->signer ||
		fill_script(maker, "rpm-posttrans.sh", &package->after_transaction, err));
}

/* The keyring is no conffile: it must replace the one that a node fetched by hand, unasked. */
static bool describe_for_deb(const struct package_maker *maker, struct generated_package *package,
			     struct error *err)
{
	struct pool *pool = maker->pool;

	package->arch = "all";
	if (maker->signer)
		members_add_file(
			pool, &package->files,
			text_format(pool, "etc/apt/keyrings/%s.gpg", maker->site->listing.name),
			0644, maker->signer->public_binary);
	return fill_script(maker, "deb-postinst.sh", &package->after_install, err) &&
	       fill_script(maker, "deb-postrm.sh", &package->after_removal, err);
}

static bool describe(const struct package_maker *maker, const struct channel *channel,
		     struct generated_package *package, struct error *err)
{
	struct pool *pool = maker->pool;
	const struct listing *listing = &maker->site->listing;
	const char *name = text_format(pool, "%s-release", listing->name), *settings;
	const char *directory = path_join(pool, "usr/share", name);

	*package = (struct generated_package){
		.kind = channel->kind,
		.name = name,
		.summary =
			text_format(pool, "Address and keys of the %s repository", listing->name),
		.description =
			"Installing this package adds the repository, unless the system has it\n"
			"already. An upgrade brings new keys and removes former ones. It never\n"
			"changes the address that the system uses.",
		.change = "Bring the repository's present keys.",
	};
	if (!clients_settings(pool, listing, channel, &settings, err))
		return false;
	members_add_directory(pool, &package->files, directory);
	members_add_file(pool, &package->files, path_join(pool, directory, channel->file), 0644,
			 text_bytes(settings));
	return channel->kind == ENTRY_RPM ? describe_for_rpm(maker, package, err)
					  : describe_for_deb(maker, package, err);
}

static const char *digest_of_package(struct pool *pool, const struct generated_package *package)
{
	struct digest *digest = digest_begin(pool);

	FOR_EACH(file, package->files)
		if (file->content.size)
			digest_add(digest, file->content.data, file->content.size);
	digest_add_field(digest, package->after_install);
	digest_add_field(digest, package->after_removal);
	digest_add_field(digest, package->after_transaction);
	return digest_end(pool, digest);
}

static bool update_release_package(const struct package_maker *maker, const struct channel *channel,
				   struct error *err)
{
	struct generated_package package;
	bool is_served = false;
	struct entry *added;

	if (!describe(maker, channel, &package, err))
		return false;

	const char *carries = digest_of_package(maker->pool, &package);

	/* An earlier version would bring back a key that may have been stolen. */
	FOR_EACH(entry, maker->site->listing.entries) {
		if (!entry->carries || entry->kind != channel->kind || entry->withdrawn)
			continue;
		entry->withdrawn = !text_equal(entry->carries, carries);
		is_served |= !entry->withdrawn;
	}
	if (is_served || generated_name_is_taken(channel, package.name))
		return true;
	if (!generated_add(maker, &package, &added, err))
		return false;
	added->carries = carries;
	return true;
}

bool release_packages_update(const struct package_maker *maker, struct error *err)
{
	struct channels channels = channels_of(maker->pool, &maker->site->listing);

	/* Its build number is plain, so the distributions' channels show it too. */
	FOR_EACH(channel, channels)
		if (!channel->distribution && !update_release_package(maker, channel, err))
			return false;
	return true;
}
