/*
 * Which files the dynamic linker would load, worked out without loading any. All paths are inside
 * paths (host/sysroot.h). Results live in the pool.
 */
#pragma once

#include "lib/host/elf.h"

struct linker {
	const char *root;
	struct names library_path; /* the directories of LD_LIBRARY_PATH */
	struct names cache; /* the files of ld.so.cache */
	unsigned machine; /* libraries for another processor are skipped */
};

struct library {
	const char *name; /* as it was asked for */
	const char *needed_by; /* a path; NULL for one that the caller added */
	const char *path; /* NULL when it was not found */
	const char *damage; /* why the file cannot be read, or NULL */
	struct elf_facts elf;
	struct names rpath; /* its own, then that of the libraries that brought it in */
	struct names runpath;
};

/* The libraries of one process, in the order of their loading. */
struct chain LIST_OF(struct library);

/* Sorted as ldconfig sorts them; empty where there is no cache or no ldconfig. */
struct names linker_cache(struct pool *pool, const char *root);

/* Where a library that `from` asks for is found, or NULL. A `from` of NULL is a plain program. */
const char *linker_find(struct pool *pool, const struct linker *linker, const struct library *from,
			const char *name);

/* That file, and after it those of the same name that it hides. */
struct names linker_find_all(struct pool *pool, const struct linker *linker,
			     const struct library *from, const char *name);

/* Adds a file and all that it needs, and gives the file's entry. `from` may be NULL. */
struct library linker_load(struct pool *pool, const struct linker *linker, struct chain *chain,
			   const struct library *from, const char *path);

/* The entry that answers to a name, found or not; NULL when nothing asked for it. */
const struct library *chain_find(const struct chain *chain, const char *name);

/* Whether a library's file has these bytes anywhere. */
bool library_holds(const char *root, const struct library *library, struct bytes wanted);
