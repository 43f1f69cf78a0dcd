/* The files with which a dnf, zypper or apt client adds the site. */
#include "lib/base/path.h"
#include "urpack/repo/index/indexes.h"

bool clients_settings(struct pool *pool, const struct listing *listing,
		      const struct channel *channel, const char **text, struct error *err)
{
	const char *key = text_format(pool, "gpgkey=%s/key.asc", listing->base_url);
	const char *keyring =
		text_format(pool, "Signed-By: /etc/apt/keyrings/%s.gpg", listing->name);
	const struct template_value values[] = {
		{ "NAME", listing->name, NULL },
		{ "URL", listing->base_url, NULL },
		{ "PLACE", channel->place, NULL },
		{ "CHECK", listing->is_signed ? "1" : "0", NULL },
		{ "KEY", listing->is_signed ? key : "", NULL },
		{ "TYPES", listing_has_kind(listing, ENTRY_DSC) ? "deb deb-src" : "deb", NULL },
		{ "TRUST", listing->is_signed ? keyring : "Trusted: yes", NULL },
		{ 0 },
	};

	return indexes_fill(pool, channel->kind == ENTRY_RPM ? "dnf.repo" : "apt.sources",
			    escape_line, values, text, err);
}

/* By itself that package adds the origin's main channel, so a mirror does not offer it. */
static void add_release_package(struct indexes *indexes, const struct channel *channel)
{
	FOR_EACH(entry, channel->entries)
		if (entry->carries && !channel->distribution && !indexes->listing->mirror_of)
			LIST_ADD(indexes->pool, indexes->files,
				 { .path = text_format(indexes->pool, "%s.%s", entry->name,
						       entry->kind == ENTRY_RPM ? "rpm" : "deb"),
				   .copy_of = entry });
}

/* Clients from before format 4 name a mirror list, so a site that has one keeps it up. */
static void update_mirror_list(struct indexes *indexes, const struct channel *channel)
{
	struct pool *pool = indexes->pool;
	const char *path = channel->distribution
				   ? text_format(pool, "mirrorlist-%s", channel->distribution)
				   : "mirrorlist";

	if (path_is_file(path_join(pool, indexes->top, path)))
		indexes_add(indexes, path,
			    text_bytes(text_format(pool, "%s/%s\n", indexes->base_url,
						   channel->place)));
}

bool clients_add(struct indexes *indexes, struct error *err)
{
	FOR_EACH(channel, indexes->channels) {
		const char *settings;

		if (!clients_settings(indexes->pool, indexes->listing, channel, &settings, err))
			return false;
		indexes_add(indexes, channel->file, text_bytes(settings));
		if (channel->kind == ENTRY_RPM)
			update_mirror_list(indexes, channel);
		add_release_package(indexes, channel);
	}
	return true;
}
