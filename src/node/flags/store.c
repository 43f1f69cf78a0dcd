#include "node/flags/store.h"

#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

bool store_is_plain_word(const char *path)
{
	return text_is_line(path) && !strpbrk(path, " *?[]{}()<>'\"`\\$;&|#");
}

static bool is_in_place(struct pool *pool, const char *directory, const struct wrapper_file *file)
{
	const char *path = path_join(pool, directory, file->name);

	if (file->link)
		return text_equal(path_link_target(pool, path), file->link);

	struct bytes found;
	struct error unreadable;

	return file_map(pool, path, &found, &unreadable) && found.size == file->content.size &&
	       memcmp(found.data, file->content.data, found.size) == 0 && access(path, X_OK) == 0;
}

static bool is_whole(struct pool *pool, const char *directory, const struct wrapper *wrapper)
{
	FOR_EACH(file, wrapper->files)
		if (!is_in_place(pool, directory, file))
			return false;
	return true;
}

static bool write_file(struct pool *pool, const char *directory, const struct wrapper_file *file,
		       struct error *err)
{
	const char *path = path_join(pool, directory, file->name);

	if (!file->link)
		return file_write(path, 0755, file->content, err);
	if (!directory_create(path_parent(pool, path), err))
		return false;
	return symlink(file->link, path) == 0 || fail_errno(err, "cannot make %s: %m", path);
}

static bool publish(struct pool *pool, const char *parent, const char *path,
		    const struct wrapper *wrapper, struct error *err)
{
	const char *draft = path_join(pool, parent, ".draft");
	const char *damaged = path_join(pool, parent, ".damaged");
	AUTO_FD int lock = -1;

	if (!directory_create(parent, err) ||
	    !file_lock(path_join(pool, parent, ".lock"), &lock, err))
		return false;
	if (is_whole(pool, path, wrapper))
		return true;
	if (!directory_remove(draft, err) || !directory_remove(damaged, err))
		return false;
	FOR_EACH(file, wrapper->files)
		if (!write_file(pool, draft, file, err))
			return false;
	if (!is_whole(pool, draft, wrapper))
		return fail(err, NULL, "programs cannot run in %s; is it mounted noexec?", parent);
	if (access(path, F_OK) == 0 && rename(path, damaged) < 0)
		return fail_errno(err, "cannot replace %s: %m", path);
	return directory_remove(damaged, err) &&
	       (rename(draft, path) == 0 || fail_errno(err, "cannot make %s: %m", path));
}

bool store_put(struct pool *pool, const struct wrapper *wrapper, const char *parent,
	       const char **path, struct error *err)
{
	struct buffer content = { .pool = pool };

	FOR_EACH(file, wrapper->files)
		buffer_format(&content, "%s\n%s\n", file->name,
			      file->link ?: bytes_checksum(pool, file->content));
	*path = path_join(pool, parent,
			  text_format(pool, "%s-%s", wrapper->name,
				      text_checksum(pool, buffer_text(&content))));
	return is_whole(pool, *path, wrapper) || publish(pool, parent, *path, wrapper, err);
}
