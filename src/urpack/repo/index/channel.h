/*
 * A channel is the part of a site that one .repo or .sources file leads to. Package managers take
 * the highest version and fail if it cannot be installed, so a client must not see builds that
 * need a newer system than its own. All of it lives in the pool.
 */
#pragma once

#include "urpack/model/distribution.h"
#include "urpack/model/listing.h"

/* The versions of the C and C++ libraries that a build requires, or that a system has. */
struct system_libraries {
	const char *glibc; /* either is NULL for none */
	const char *glibcxx;
};

struct system_libraries libraries_required(const struct entry *entry);
bool libraries_suffice(struct system_libraries had, struct system_libraries required);

/* Raises each version in `had` to the required one, if that is higher. */
void libraries_raise(struct system_libraries *had, struct system_libraries required);

/* "glibc 2.34 and GLIBCXX 3.4.29" */
const char *libraries_text(struct pool *pool, struct system_libraries libraries);

/*
 * What a client would choose: of each adapter package its highest version, or without versions the
 * last in the list. Of builds for several distributions, the one that runs on the most.
 */
struct entries entries_newest_adapters(struct pool *pool, struct entries entries);

struct channel {
	enum entry_kind kind; /* ENTRY_RPM, or ENTRY_DEB with the source packages */
	const char *distribution; /* "el8"; NULL for the main channel */
	const struct distribution *named; /* NULL for a name that urpack does not know */
	const char *file; /* for its clients: "oneapi-ur.repo", "oneapi-ur-deb12.sources" */
	const char *place; /* apt's suite; or dnf's directory, "channels/el8/" or "" */
	struct system_libraries known; /* its clients', by its name or else by its builds */
	struct entries entries; /* the served files that they see, in the order of publication */
};

struct channels LIST_OF(struct channel);

/*
 * For each kind that was ever published the main channel, and then one for each distribution that
 * an adapter was ever built for, oldest system first. A channel never goes, as its clients stay.
 */
struct channels channels_of(struct pool *pool, const struct listing *listing);
