/* A list of strings. The list borrows them; items[count] is NULL, so it serves as an argv. */
#pragma once

#include "lib/base/pool.h"

struct names LIST_OF(const char *);

void names_add(struct pool *pool, struct names *names, const char *name);
void names_add_once(struct pool *pool, struct names *names, const char *name);
NULL_TERMINATED void names_add_all(struct pool *pool, struct names *names, ...);
void names_extend(struct pool *pool, struct names *names, struct names more);
bool names_has(struct names names, const char *name);

/* Sorts by byte value and drops repeats. */
struct names names_sorted(struct pool *pool, struct names names);

/* Those of `names` that are not in `others`, sorted. */
struct names names_without(struct pool *pool, struct names names, struct names others);

/* Cuts at any of the characters in `separators`; empty pieces are dropped. */
struct names names_split(struct pool *pool, const char *text, const char *separators);
const char *names_join(struct pool *pool, struct names names, const char *separator);

/* The name that `word` is most likely a misspelling of, or NULL. */
const char *names_nearest(struct names names, const char *word);

/* "did you mean 'x'?" where one is near, else "use one of: a, b, c". */
const char *names_advice(struct pool *pool, struct names names, const char *word);
