/* Opens a directory one name at a time, and notes the links on the way that cannot be trusted. */
#pragma once

#include "node/place/files/folder.h"

struct followed_path {
	struct folder folder; /* its descriptor is -1 if nothing is there, and after a failure */
	const char *real; /* its inside path (host/sysroot.h), with no links */
	bool untrusted; /* a link on the way lies in a directory that another user can write */
	uid_t link_owner; /* of all such links; -1 if they have several */
};

/*
 * The result belongs to the job of the folder `job`, of which only the pool and the failure are
 * used. A directory that cannot be entered is a failure, as it may hide a runtime.
 */
struct followed_path route_follow(const struct folder *job, const char *system_root,
				  const char *inside);

/* Whether each untrusted link belongs to the owner of the directory that it leads to. */
bool route_is_owners(const struct followed_path *route);

/* Whether an untrusted link has led out of `tree`. */
bool route_leaves(const struct followed_path *route, const char *tree);

/* Removes a directory if it is empty and if it can. A link on the way stops it. */
bool route_remove_empty(struct pool *pool, const char *system_root, const char *real);
