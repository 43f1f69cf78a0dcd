/* Who can get which adapter from the site, and by which route. All of it lives in the pool. */
#pragma once

#include "urpack/repo/index/indexes.h"

struct package_manager {
	const char *name; /* "dnf" */
	const char *family; /* the distributions that use it */
	enum entry_kind kind;
	const char *key_file;
};

/* One choice of system on the page. */
struct client {
	const char *id; /* as in the page's address */
	const char *name;
	const struct package_manager *manager; /* NULL: none that the site serves */
	const struct distribution *distribution; /* NULL: its libraries are not known */
	const struct channel *channel; /* NULL: the site has no repository for it */
};

struct clients LIST_OF(const struct client *);

/* Whether a system's libraries are new enough for an adapter. */
enum system_fit {
	SYSTEM_FIT_RUNS = 1,
	SYSTEM_FIT_UNKNOWN = 2,
	SYSTEM_FIT_TOO_OLD = 4,
	SYSTEM_FIT_MAY_RUN = SYSTEM_FIT_RUNS | SYSTEM_FIT_UNKNOWN
};

enum system_fit client_fit(const struct client *client, const struct entry *adapter);

/* Those whose fit with the adapter is among `wanted`. */
struct clients clients_with(struct pool *pool, struct clients clients, const struct entry *adapter,
			    enum system_fit wanted);

/* A new reference to an array. */
json_t *clients_ids(struct clients clients);

/* One way to install: a package manager with one channel, the installer, pip and so on. */
struct route {
	const char *id; /* "dnf", "dnf-el8", "installer" */
	const char *method; /* "packages", or else the id */
	const struct package_manager *manager; /* with "packages", else NULL */
	const struct channel *channel; /* likewise */
	struct clients clients; /* those who are led here, whether or not an adapter runs there */
	struct entries adapters; /* by backend, and then newest release first */
};

struct routes {
	struct route *items; /* the packages first, each manager's main channel before its others */
	size_t count;
	struct clients clients; /* ordered by package manager */
};

struct routes routes_of(struct pool *pool, const struct indexes *indexes);

/*
 * From steps.c: sets "routes" in the page's data to each route's steps, and "verify" to
 * the steps that check a downloaded file.
 */
MUST_CHECK bool steps_describe(const struct indexes *indexes, const struct manifest *manifest,
			       struct routes routes, json_t *data, struct error *err);
