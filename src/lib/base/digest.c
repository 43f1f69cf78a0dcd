#include "lib/base/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"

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
