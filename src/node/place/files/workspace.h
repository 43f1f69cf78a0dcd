/*
 * A run that changes a directory makes a private one in it, where it prepares what it then renames
 * into place. Only one run at a time has such a workspace open.
 */
#pragma once

#include "node/place/files/folder.h"
#include "node/place/placement.h"

/* Where the installers of all backends keep oneapi-ur, in a library directory. */
#define NODE_HOME ".oneapi-ur"

struct workspace {
	struct folder folder;
	const struct folder *parent;
	const char *start; /* of the names of the lock file and of all workspaces */
	int lock; /* -1 on a file system that has no locks */
};

/*
 * Waits for its turn, and clears what killed runs left. `start` is ".oneapi-ur-cuda.". If another
 * run holds on for too long, that is a failure of the parent's job, as is any other.
 */
MUST_CHECK bool workspace_open(const struct placement *run, const struct folder *parent,
			       const char *start, struct workspace *workspace);

/* This works after a failure too. What it cannot clear is left to the next run. */
void workspace_close(struct workspace *workspace);

/* Whether a run is at work in the directory, or was killed there. */
bool workspace_has_traces(const struct folder *parent, const char *start);

/* Removes a folder's NODE_HOME, with all that is in it. */
void workspace_remove_node_home(const struct folder *folder);
