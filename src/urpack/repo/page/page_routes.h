/* Who can get which adapter from the site, and by which way. All of it lives in the pool. */
#pragma once

#include "urpack/repo/index/indexes.h"
#include "urpack/repo/page/page_clients.h"

#define METHOD_PACKAGES "packages"
#define METHOD_INSTALLER "installer"
#define METHOD_PREFIX "prefix"

struct route {
	const char *id; /* "dnf", "dnf-el8", "installer" */
	const char *method;
	const struct package_manager *manager; /* with METHOD_PACKAGES, else NULL */
	const struct channel *channel; /* likewise */
	struct clients clients; /* those who are led here, whether or not an adapter runs there */
	struct entries adapters; /* by backend, and then newest release first */
};

struct routes {
	struct route *items; /* the packages first, each manager's main channel before its others */
	size_t count;
	struct clients clients;
};

struct routes routes_of(struct pool *pool, const struct indexes *indexes);
