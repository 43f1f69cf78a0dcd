/* The installer's oneapi-ur: it lies in NODE_HOME beside the adapter, and the runtime's bin links
 * to it. */
#pragma once

#include "node/place/libdir.h"

/* A file of the installer's payload. */
struct tree_file {
	const char *path; /* as in profile.tree_files */
	struct bytes content;
};

struct tree_files LIST_OF(struct tree_file);

/* Takes the lock if there is work to do. Gives the path by which to run the program, or NULL. */
const char *node_home_install(const struct libdir *libdir, struct tree_files payload);

/* With the lock held. It stays while the installer of another backend has its adapter here. */
void node_home_remove(const struct libdir *libdir);
