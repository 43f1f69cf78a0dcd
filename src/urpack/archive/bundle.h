/* Archives made in memory. The same members give the same bytes, whoever runs it and when. */
#pragma once

#include <sys/stat.h>

#include "lib/base/error.h"
#include "lib/base/pool.h"

enum bundle_format {
	BUNDLE_TAR,
	BUNDLE_CPIO,
	BUNDLE_AR,
	BUNDLE_ZIP /* deflated; give it the time 0, as any other is written in the local zone */
};

enum compression {
	COMPRESSION_GZIP,
	COMPRESSION_XZ,
	COMPRESSION_GZIP_BEST /* as Debian wants its documents */
};

/* Owned by root. */
struct member {
	const char *path; /* relative */
	mode_t mode; /* with S_IFREG, S_IFDIR or S_IFLNK */
	struct bytes content; /* of a link: its target, with a NUL after it */
};

struct members LIST_OF(struct member);

void members_add_file(struct pool *pool, struct members *members, const char *path,
		      mode_t permissions, struct bytes content);
void members_add_link(struct pool *pool, struct members *members, const char *path,
		      const char *target);
void members_add_directory(struct pool *pool, struct members *members, const char *path);

/* By path, each path once. */
struct members members_sorted(struct pool *pool, struct members members);

/* Sorted, with every directory that leads to one of them. */
struct members members_with_parents(struct pool *pool, struct members members);

/* In the order given; only a zip is compressed. `prefix` goes before each path: "", "./" or
 * "NAME/". */
MUST_CHECK bool bundle_write(struct pool *pool, enum bundle_format format, const char *prefix,
			     struct members members, time_t time, struct bytes *bundle,
			     struct error *err);

MUST_CHECK bool bundle_compress(struct pool *pool, enum compression compression, struct bytes plain,
				struct bytes *compressed, struct error *err);

/* A compressed tar of members_with_parents(). */
MUST_CHECK bool bundle_tarball(struct pool *pool, enum compression compression, const char *prefix,
			       struct members members, time_t time, struct bytes *tarball,
			       struct error *err);
