/*
 * An open directory. Placement runs as root in directories that other users can write, so it
 * changes files only by a descriptor and a bare name, and never follows a link at that name.
 *
 * The folders of one job share a `struct first_failure`. Once a call has failed, each later change
 * does nothing. So a job is written as a plain list of steps, and checks for failure at its end. An
 * entry that could not be read is a failure too: it must never pass for missing or foreign.
 */
#pragma once

#include <sys/stat.h>

#include "lib/base/error.h"
#include "lib/base/names.h"

struct first_failure {
	const char *message; /* NULL while all is well */
};

struct folder {
	struct pool *pool; /* closes the descriptor, and holds all results */
	struct first_failure *failure;
	int fd; /* -1 for a directory that is not there, and so has no entries */
	const char *path; /* for messages */
};

PRINTF(2, 3)
void folder_fail(const struct folder *folder, const char *format, ...);

bool folder_has_failed(const struct folder *folder);

/* A folder in the job of `other`, which takes over `fd`. */
struct folder folder_adopt(const struct folder *other, int fd, const char *path);

/* A directory in it. A link counts as not there. */
struct folder folder_open(const struct folder *folder, const char *name);

/* Whether nobody but root and this user can change it. */
bool folder_is_private(const struct folder *folder);

bool folder_is_writable(const struct folder *folder);

/* Whether it lies on a file system that several machines can mount at once. */
bool folder_is_on_network(const struct folder *folder);

/* What lstat() says; the mode is 0 for a name that is free. */
struct stat folder_stat(const struct folder *folder, const char *name);

bool folder_has(const struct folder *folder, const char *name);

/* The target of a link; NULL for anything else. */
const char *folder_link(const struct folder *folder, const char *name);

bool folder_links_to(const struct folder *folder, const char *name, const char *target);

/* Whether the name leads to a file, through any links. */
bool folder_resolves(const struct folder *folder, const char *name);

/* The sorted names that start with `start`. None where the directory may only be entered. */
struct names folder_list(const struct folder *folder, const char *start);

/* Maps a regular file until `pool` is released. False for anything else. */
bool folder_map(struct pool *pool, const struct folder *folder, const char *name,
		struct bytes *content);

/* These three make a new entry. The file is on the disk when folder_write() returns. */
void folder_write(const struct folder *folder, const char *name, mode_t mode, struct bytes content);
void folder_add_link(const struct folder *folder, const char *name, const char *target);
struct folder folder_add_directory(const struct folder *folder, const char *name);

/* Replaces what has the new name, in one step. */
void folder_move(const struct folder *from, const char *name, const struct folder *to,
		 const char *new_name);

/* A name that is already free is no failure. */
void folder_remove(const struct folder *folder, const char *name);

/* Likewise for a directory. False, and no failure either, if it is not empty. */
bool folder_remove_empty(const struct folder *folder, const char *name);

/* Makes its renames survive a crash, where the file system can. */
void folder_sync(const struct folder *folder);
