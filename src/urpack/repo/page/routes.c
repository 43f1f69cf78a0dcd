#include "urpack/repo/page/routes.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

static const struct package_manager managers[] = {
	{ "dnf", "RHEL, Rocky, Alma and Fedora", ENTRY_RPM, "key.asc" },
	{ "zypper", "SLES and openSUSE", ENTRY_RPM, "key.asc" },
	{ "apt", "Debian and Ubuntu", ENTRY_DEB, "key.gpg" },
};

static const char *const file_methods[] = { "installer", "prefix", "pip", "easybuild", "spack" };

enum system_fit client_fit(const struct client *client, const struct entry *adapter)
{
	if (!client->distribution)
		return SYSTEM_FIT_UNKNOWN;
	return distribution_runs(client->distribution, adapter->glibc, adapter->glibcxx)
		       ? SYSTEM_FIT_RUNS
		       : SYSTEM_FIT_TOO_OLD;
}

struct clients clients_with(struct pool *pool, struct clients clients, const struct entry *adapter,
			    enum system_fit wanted)
{
	struct clients found = { 0 };

	FOR_EACH(client, clients)
		if (client_fit(*client, adapter) & wanted)
			LIST_ADD(pool, found, *client);
	return found;
}

json_t *clients_ids(struct clients clients)
{
	json_t *ids = json_array();

	FOR_EACH(client, clients)
		json_array_append_new(ids, json_string((*client)->id));
	return ids;
}

/* The channel of a newer or an unknown system may get builds later that do not run here. */
static bool stays_usable(const struct channel *channel, const struct distribution *distribution)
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
		if (!stays_usable(channel, client->distribution))
			continue;

		struct entries adapters = entries_newest_adapters(pool, channel->entries);
		size_t running = 0;

		FOR_EACH(adapter, adapters)
			running += client_fit(client, adapter) == SYSTEM_FIT_RUNS;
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

/* In the order in which readers look for them. */
static struct distribution_list distributions_by_name(struct pool *pool)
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
	struct distribution_list known = distributions_by_name(pool);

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

/* Ordered by package manager. */
static struct clients clients_of(struct pool *pool, struct channels channels)
{
	struct clients clients = { 0 };

	for (size_t i = 0; i < COUNT(managers); i++)
		add_clients_of(pool, &managers[i], channels, &clients);
	add_client(pool, &clients, (struct client){ .id = "other", .name = "Other Linux" });
	return clients;
}

static size_t place_of(const char *backend)
{
	size_t place = 0;

	while (place < backends.count && !text_equal(backends.items[place]->name, backend))
		place++;
	return place;
}

static int by_backend_and_release(const void *one, const void *other)
{
	const struct entry *first = one, *second = other;
	int order = (int)place_of(first->backend) - (int)place_of(second->backend);

	if (!order)
		order = version_compare(second->oneapi, first->oneapi);
	return order ? order : strcmp(first->path, second->path);
}

static struct entries newest_in_order(struct pool *pool, struct entries entries)
{
	struct entries newest = entries_newest_adapters(pool, entries);

	if (newest.count)
		qsort(newest.items, newest.count, sizeof(struct entry), by_backend_and_release);
	return newest;
}

static void add_package_route(struct pool *pool, const struct package_manager *manager,
			      const struct channel *channel, struct routes *routes)
{
	struct route route = { .method = "packages", .manager = manager, .channel = channel };

	FOR_EACH(client, routes->clients)
		if ((*client)->manager == manager && (*client)->channel == channel)
			LIST_ADD(pool, route.clients, *client);
	if (!route.clients.count)
		return;
	route.id = channel->distribution
			   ? text_format(pool, "%s-%s", manager->name, channel->distribution)
			   : manager->name;
	route.adapters = newest_in_order(pool, channel->entries);
	LIST_ADD(pool, *routes, route);
}

static bool has_installer(struct entries files, const struct entry *tar)
{
	FOR_EACH(file, files)
		if (file->kind == ENTRY_INSTALLER && text_equal(file->oneapi, tar->oneapi) &&
		    text_equal(file->backend, tar->backend) &&
		    text_equal(file->machine, tar->machine))
			return true;
	return false;
}

static bool is_installed_with(const char *method, const struct entry *file, struct entries files)
{
	if (text_equal(method, "installer"))
		return file->kind == ENTRY_INSTALLER;
	/* A tar holds what the installer's --prefix makes, so it serves where there is none. */
	if (text_equal(method, "prefix"))
		return file->kind == ENTRY_INSTALLER ||
		       (file->kind == ENTRY_TAR && !has_installer(files, file));
	if (text_equal(method, "pip"))
		return file->kind == ENTRY_WHEEL;
	return recipes_cover(file);
}

static void add_file_route(struct pool *pool, const char *method, struct entries files,
			   struct routes *routes)
{
	struct route route = { .id = method, .method = method, .clients = routes->clients };

	FOR_EACH(file, files)
		if (is_installed_with(method, file, files))
			LIST_ADD(pool, route.adapters, *file);
	if (route.adapters.count)
		LIST_ADD(pool, *routes, route);
}

struct routes routes_of(struct pool *pool, const struct indexes *indexes)
{
	struct routes routes = { .clients = clients_of(pool, indexes->channels) };
	struct entries files = newest_in_order(pool, indexes->served);
	const struct package_manager *manager = NULL;

	FOR_EACH(client, routes.clients) {
		if (!(*client)->manager || (*client)->manager == manager)
			continue;
		manager = (*client)->manager;
		FOR_EACH(channel, indexes->channels)
			add_package_route(pool, manager, channel, &routes);
	}
	for (size_t i = 0; i < COUNT(file_methods); i++)
		add_file_route(pool, file_methods[i], files, &routes);
	return routes;
}
