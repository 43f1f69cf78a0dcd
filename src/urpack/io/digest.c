#include "urpack/io/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include <rpm/rpmpgp.h>

#include "lib/base/path.h"
#include "lib/base/text.h"

struct digest {
	DIGEST_CTX context;
};

/* librpm is linked in any case, and uses the distribution's own (FIPS-approved) crypto library. */
bool digest_setup(struct error *err)
{
	return rpmInitCrypto() == 0 ||
	       fail(err, "reinstall librpm", "librpm's crypto library does not start");
}

static void drop_digest(void *resource)
{
	const struct digest *digest = resource;

	if (digest->context)
		rpmDigestFinal(digest->context, NULL, NULL, 0);
}

struct digest *digest_begin(struct pool *pool)
{
	struct digest *digest = pool_alloc(pool, sizeof(*digest));

	digest->context = rpmDigestInit(PGPHASHALGO_SHA256, RPMDIGEST_NONE);
	if (!digest->context)
		abort();
	pool_defer(pool, drop_digest, digest);
	return digest;
}

void digest_add(struct digest *digest, const void *data, size_t size)
{
	if (size)
		rpmDigestUpdate(digest->context, data, size);
}

const char *digest_end(struct pool *pool, struct digest *digest)
{
	void *hex = NULL;

	rpmDigestFinal(digest->context, &hex, NULL, 1);
	digest->context = NULL;
	pool_defer(pool, free, hex);
	return hex;
}

void digest_add_field(struct digest *digest, const char *text)
{
	digest_add(digest, text ? text : "", text ? strlen(text) + 1 : 1);
}

const char *digest_of(struct pool *pool, struct bytes content)
{
	struct digest *digest = digest_begin(pool);

	digest_add(digest, content.data, content.size);
	return digest_end(pool, digest);
}

bool digest_add_file(struct digest *digest, const char *path, struct error *err)
{
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	char block[65536];
	ssize_t size = -1;

	while (fd >= 0 && (size = TEMP_FAILURE_RETRY(read(fd, block, sizeof(block)))) > 0)
		digest_add(digest, block, (size_t)size);
	return size == 0 || fail_errno(err, "cannot read %s: %m", path);
}

bool digest_of_file(struct pool *pool, const char *path, const char **sha256, struct error *err)
{
	struct digest *digest = digest_begin(pool);

	if (!digest_add_file(digest, path, err))
		return false;
	*sha256 = digest_end(pool, digest);
	return true;
}

static bool add_entry(const struct directory_entry *entry, void *digest, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	mode_t mode = entry->info.st_mode;

	/* git keeps no empty directory and an archive may, so directories do not count. */
	if (!S_ISREG(mode) && !S_ISLNK(mode))
		return true;
	digest_add_field(digest, entry->relative);
	if (S_ISLNK(mode)) {
		digest_add_field(digest, "link");
		digest_add_field(digest, path_link_target(&pool, entry->path));
		return true;
	}
	digest_add_field(digest, text_format(&pool, "%s %lld", mode & S_IXUSR ? "program" : "file",
					     (long long)entry->info.st_size));
	return digest_add_file(digest, entry->path, err);
}

bool digest_of_tree(struct pool *pool, const char *top, directory_filter *keep, const char **sha256,
		    struct error *err)
{
	struct digest *digest = digest_begin(pool);

	if (!directory_walk_some(top, keep, add_entry, digest, err))
		return false;
	*sha256 = digest_end(pool, digest);
	return true;
}
