/*
 * In Intel's unified layout, ROOT/YYYY.N/lib holds a link for each library of the compiler's
 * libdir. Without links there, sycl-ls finds the adapter and users' programs do not.
 */
#pragma once

#include "node/place/libdir.h"

struct unified {
	const struct libdir *libdir;
	struct folder folder; /* its descriptor is -1 where there is no such directory */
	const char *real; /* its inside path */
	const char *target; /* the libdir, as the links name it */
};

struct unified unified_open(const struct libdir *libdir);

bool unified_exists(const struct unified *unified);

/* `file_name` is the adapter's. Where there is no unified directory, nothing is missing. */
bool unified_is_complete(const struct unified *unified, const char *file_name);

/* Whether it gives programs some other adapter than the libdir's. */
bool unified_is_foreign(const struct unified *unified, const char *file_name);

void unified_add_links(const struct unified *unified, const char *file_name);

/* These two remove only links such as we make. */
void unified_remove_links(const struct unified *unified);
void unified_remove_dangling_links(const struct unified *unified);
