#include "urpack/io/copy.h"

#include "lib/base/file.h"
#include "lib/base/path.h"

static bool copy_entry(const struct directory_entry *entry, void *to, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *copy = path_join(&pool, to, entry->relative);
	const char *target = path_link_target(&pool, entry->path);
	struct bytes content;

	if (S_ISDIR(entry->info.st_mode))
		return directory_create(copy, err);
	if (target)
		return symlink(target, copy) == 0 || fail_errno(err, "cannot create %s: %m", copy);
	return file_map(&pool, entry->path, &content, err) &&
	       file_write(copy, entry->info.st_mode & S_IXUSR ? 0755 : 0644, content, err);
}

bool copy_tree(const char *from, const char *to, directory_filter *keep, struct error *err)
{
	return directory_create(to, err) &&
	       directory_walk_some(from, keep, copy_entry, (void *)to, err);
}
