/* Path names, and questions about them that cannot fail. Results live in the pool. */
#pragma once

#include "lib/base/names.h"

char *path_join(struct pool *pool, const char *directory, const char *name);
char *path_parent(struct pool *pool, const char *path);

/* The part after the last slash. */
const char *path_name(const char *path);

/* Anchored at the current directory; links are kept. */
const char *path_absolute(struct pool *pool, const char *path);

/* With every link resolved; NULL when it does not exist. */
const char *path_real(struct pool *pool, const char *path);

/* What a link says; NULL for anything else. */
const char *path_link_target(struct pool *pool, const char *path);

/* These follow links. */
bool path_is_file(const char *path);
bool path_is_directory(const char *path);

/* What matches `pattern` below `directory`, sorted. Only the pattern holds wildcards. */
struct names path_glob(struct pool *pool, const char *directory, const char *pattern);

/* The first file that matches one of the patterns below `directory`, or NULL. */
NULL_TERMINATED const char *path_find(struct pool *pool, const char *directory, ...);

/* Where $PATH finds a program, or NULL. A name with a slash is taken as it is. */
const char *path_program(struct pool *pool, const char *name);

/* $XDG_CACHE_HOME/urpack, else ~/.cache/urpack; NULL for a user with no home. */
const char *path_user_cache(struct pool *pool);

/* Likewise $XDG_DATA_HOME/urpack, else ~/.local/share/urpack. */
const char *path_user_data(struct pool *pool);
