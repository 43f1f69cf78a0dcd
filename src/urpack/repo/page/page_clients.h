/* The systems that a reader of the page can choose from. All of it lives in the pool. */
#pragma once

#include "lib/model/distribution.h"
#include "urpack/repo/index/channel.h"

struct package_manager {
	const char *name; /* "dnf" */
	const char *family; /* the distributions that use it */
	enum entry_kind kind;
	const char *key_file;
	const char *trust; /* names the commands that bring in the key */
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

/* The known ones in the order in which readers look for them: by name. */
struct distribution_list clients_distributions(struct pool *pool);

/* Ordered by package manager. */
struct clients clients_of(struct pool *pool, struct channels channels);

enum prospect {
	PROSPECT_RUNS = 1,
	PROSPECT_UNKNOWN = 2,
	PROSPECT_TOO_OLD = 4,
	PROSPECT_MAY_RUN = PROSPECT_RUNS | PROSPECT_UNKNOWN,
	PROSPECT_ANY = PROSPECT_MAY_RUN | PROSPECT_TOO_OLD
};

enum prospect client_prospect(const struct client *client, const struct entry *adapter);

/* Those whose prospect with the adapter is among `wanted`. */
struct clients clients_with(struct pool *pool, struct clients clients, const struct entry *adapter,
			    enum prospect wanted);

/* With spaces between them. */
const char *clients_ids(struct pool *pool, struct clients clients);
