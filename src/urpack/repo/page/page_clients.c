#include "urpack/repo/page/page_clients.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

static const struct package_manager managers[] = {
	{ "dnf", "RHEL, Rocky, Alma and Fedora", ENTRY_RPM, "key.asc", "rpm-trust" },
	{ "zypper", "SLES and openSUSE", ENTRY_RPM, "key.asc", "rpm-trust" },
	{ "apt", "Debian and Ubuntu", ENTRY_DEB, "key.gpg", "apt-trust" },
};

enum prospect client_prospect(const struct client *client, const struct entry *adapter)
{
	if (!client->distribution)
		return PROSPECT_UNKNOWN;
	return distribution_runs(client->distribution, adapter->glibc, adapter->glibcxx)
		       ? PROSPECT_RUNS
		       : PROSPECT_TOO_OLD;
}

struct clients clients_with(struct pool *pool, struct clients clients, const struct entry *adapter,
			    enum prospect wanted)
{
	struct clients found = { 0 };

	FOR_EACH(client, clients)
		if (client_prospect(*client, adapter) & wanted)
			LIST_ADD(pool, found, *client);
	return found;
}

const char *clients_ids(struct pool *pool, struct clients clients)
{
	struct names ids = { 0 };

	FOR_EACH(client, clients)
		names_add(pool, &ids, (*client)->id);
	return names_join(pool, ids, " ");
}

/* The channel of a newer or an unknown system may get builds later that do not run here. */
static bool stays_fit(const struct channel *channel, const struct distribution *distribution)
{
	if (!channel->distribution)
		return true;
	return channel->named &&
	       distribution_runs(distribution, channel->named->glibc, channel->named->glibcxx);
}

/* The channel that was built for it, else the first of those with the most that runs there. */
static const struct channel *channel_for(struct pool *pool, struct channels channels,
					 const struct client *client)
{
	const struct channel *best = NULL;
	size_t most = 0;

	FOR_EACH(channel, channels) {
		if (channel->kind != client->manager->kind)
			continue;
		if (!client->distribution)
			return channel;
		if (!stays_fit(channel, client->distribution))
			continue;

		struct entries adapters = entries_newest_adapters(pool, channel->entries);
		size_t running = 0;

		FOR_EACH(adapter, adapters)
			running += client_prospect(client, adapter) == PROSPECT_RUNS;
		if (running && channel->named && text_equal(channel->named->id, client->id))
			return channel;
		if (!best || running > most) {
			best = channel;
			most = running;
		}
	}
	return best;
}

static int by_name(const void *one, const void *other)
{
	return strverscmp(((const struct distribution *)one)->name,
			  ((const struct distribution *)other)->name);
}

struct distribution_list clients_distributions(struct pool *pool)
{
	size_t size = sizeof(struct distribution);
	struct distribution *sorted =
		pool_copy(pool, distributions.items, distributions.count * size);

	qsort(sorted, distributions.count, size, by_name);
	return (struct distribution_list){ sorted, distributions.count };
}

static void add_client(struct pool *pool, struct clients *clients, struct client client)
{
	LIST_ADD(pool, *clients, pool_copy(pool, &client, sizeof(client)));
}

static void add_clients_of(struct pool *pool, const struct package_manager *manager,
			   struct channels channels, struct clients *clients)
{
	struct client other = { manager->name,
				text_format(pool, "Other Linux with %s", manager->name), manager,
				NULL, NULL };
	struct distribution_list known = clients_distributions(pool);

	FOR_EACH(distribution, known) {
		struct client client = { distribution->id, distribution->name, manager,
					 distribution, NULL };

		if (!text_equal(distribution->manager, manager->name))
			continue;
		client.channel = channel_for(pool, channels, &client);
		add_client(pool, clients, client);
	}
	FOR_EACH(channel, channels) {
		const char *tag = channel->distribution;

		if (tag && channel->kind == manager->kind && !channel->named)
			add_client(pool, clients,
				   (struct client){
					   text_format(pool, "%s-%s", manager->name, tag),
					   text_format(pool, "%s with %s", tag, manager->name),
					   manager, NULL, channel });
	}
	other.channel = channel_for(pool, channels, &other);
	add_client(pool, clients, other);
}

struct clients clients_of(struct pool *pool, struct channels channels)
{
	struct clients clients = { 0 };

	for (size_t i = 0; i < COUNT(managers); i++)
		add_clients_of(pool, &managers[i], channels, &clients);
	add_client(pool, &clients, (struct client){ .id = "other", .name = "Other Linux" });
	return clients;
}
