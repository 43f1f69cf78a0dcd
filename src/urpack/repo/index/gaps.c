/* Warnings about clients whom a publish leaves without an adapter, or unable to upgrade. */
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "urpack/repo/index/indexes.h"

static bool has_package(const struct channel *channel, const struct entry *package)
{
	FOR_EACH(entry, channel->entries)
		if (text_equal(entry->name, package->name) &&
		    text_equal(entry->arch, package->arch))
			return true;
	return false;
}

static void warn_of_missing_adapters(const struct indexes *indexes)
{
	struct entries adapters = entries_newest_adapters(indexes->pool, indexes->served);

	FOR_EACH(channel, indexes->channels) {
		FOR_EACH(adapter, adapters) {
			if (adapter->kind != channel->kind || has_package(channel, adapter))
				continue;
			log_warning("clients of %s get no %s, since it needs %s; build it on their "
				    "system, with --release N%s%s",
				    channel->file, adapter->name,
				    libraries_text(indexes->pool, libraries_required(adapter)),
				    channel->distribution ? "." : "",
				    channel->distribution ? channel->distribution : "");
		}
	}
}

static void warn_if_mislabelled(const struct indexes *indexes, const struct entry *entry)
{
	FOR_EACH(channel, indexes->channels) {
		if (channel->kind != entry->kind || !channel->distribution ||
		    !text_ends(entry->version,
			       text_format(indexes->pool, ".%s", channel->distribution)))
			continue;
		if (!libraries_suffice(channel->known, libraries_required(entry)))
			log_warning("%s is left out of %s: it needs %s, and %s has %s",
				    path_name(entry->path), channel->file,
				    libraries_text(indexes->pool, libraries_required(entry)),
				    channel->distribution,
				    libraries_text(indexes->pool, channel->known));
	}
}

static bool is_plain_build(struct pool *pool, const struct entry *entry, enum entry_kind kind)
{
	return entry->backend && entry->kind == kind && !entry_distribution(pool, entry);
}

/* A build with a plain release number goes to every client of the main channel. */
static void warn_of_higher_requirements(const struct indexes *indexes, enum entry_kind kind,
					size_t first_new)
{
	struct pool *pool = indexes->pool;
	struct entries entries = indexes->listing->entries;
	struct system_libraries before = { 0 };
	bool has_clients = false;

	FOR_EACH(entry, entries) {
		if (!is_plain_build(pool, entry, kind))
			continue;
		if (entry < entries.items + first_new) {
			libraries_raise(&before, libraries_required(entry));
			has_clients = true;
			continue;
		}

		struct names lost = names_without(
			pool, distributions_left_out(pool, entry->glibc, entry->glibcxx),
			distributions_left_out(pool, before.glibc, before.glibcxx));

		if (has_clients && lost.count)
			log_warning(
				"%s needs %s, so upgrades now fail on %s; if you have such "
				"clients, withdraw it and build it for one distribution, as with "
				"--release N.el9",
				path_name(entry->path),
				libraries_text(pool, libraries_required(entry)),
				names_join(pool, lost, ", "));
	}
}

void gaps_warn(const struct indexes *indexes, size_t first_new)
{
	for (size_t i = first_new; i < indexes->listing->entries.count; i++)
		warn_if_mislabelled(indexes, &indexes->listing->entries.items[i]);
	warn_of_higher_requirements(indexes, ENTRY_RPM, first_new);
	warn_of_higher_requirements(indexes, ENTRY_DEB, first_new);
	warn_of_missing_adapters(indexes);
}
