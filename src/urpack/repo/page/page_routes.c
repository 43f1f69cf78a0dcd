#include "urpack/repo/page/page_routes.h"

#include <stdlib.h>
#include <string.h>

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
	struct route route = { .method = METHOD_PACKAGES, .manager = manager, .channel = channel };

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

/* A tar holds what the installer's --prefix makes, so it serves where there is no installer. */
static void add_file_route(struct pool *pool, const char *method, struct entries files,
			   struct routes *routes)
{
	struct route route = { .id = method, .method = method, .clients = routes->clients };
	bool takes_tar = text_equal(method, METHOD_PREFIX);

	FOR_EACH(file, files) {
		bool stands_in =
			takes_tar && file->kind == ENTRY_TAR && !has_installer(files, file);

		if (file->kind == ENTRY_INSTALLER || stands_in)
			LIST_ADD(pool, route.adapters, *file);
	}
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
	add_file_route(pool, METHOD_INSTALLER, files, &routes);
	add_file_route(pool, METHOD_PREFIX, files, &routes);
	return routes;
}
