/* The packages that a site makes itself: the metapackages, and oneapi-ur-release. */
#pragma once

#include "urpack/archive/bundle.h"
#include "urpack/repo/site.h"

struct package_maker {
	struct pool *pool;
	struct site *site;
	const struct signer *signer; /* NULL for an unsigned site */
	const struct package_settings *settings;
};

struct generated_package {
	enum entry_kind kind; /* ENTRY_RPM or ENTRY_DEB */
	const char *name;
	const char *arch; /* as that package manager spells it */
	const char *distribution; /* of the one channel that it is for, or NULL */
	const char *summary;
	const char *description;
	const char *change; /* for an rpm's changelog */
	struct names required;
	struct names recommended; /* only where something is required too */
	struct members files;
	/* Scripts for sh, or NULL. A deb has no counterpart of the last. */
	const char *after_install, *after_removal, *after_transaction;
};

/* Whether the publisher serves a package of that name, which the site then does not make. */
bool generated_name_is_taken(const struct channel *channel, const char *name);

/* Gives it the next version, and adds it to the listing. *added holds until the next addition. */
MUST_CHECK bool generated_add(const struct package_maker *maker,
			      const struct generated_package *package, struct entry **added,
			      struct error *err);

/* Each adds those that are due, and withdraws those that must no longer be installed. */
MUST_CHECK bool metapackages_update(const struct package_maker *maker, struct error *err);
MUST_CHECK bool release_packages_update(const struct package_maker *maker, struct error *err);
