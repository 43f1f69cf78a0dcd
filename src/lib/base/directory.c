#include "lib/base/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

bool directory_create(const char *path, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	if (path_is_directory(path))
		return true;

	const char *parent = path_parent(&pool, path);

	if (!text_equal(parent, path) && !directory_create(parent, err))
		return false;
	if (mkdir(path, 0777) < 0 && !(errno == EEXIST && path_is_directory(path)))
		return fail_errno(err, "cannot create the directory %s: %m", path);
	return true;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
	(void)info, (void)kind, (void)place;
	return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool directory_remove(const char *path, struct error *err)
{
	/* The compilers of a run that was killed may write into it for a moment longer. */
	for (int tries = 1; nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS) != 0; tries++) {
		if (errno == ENOENT)
			break;
		if (errno != ENOTEMPTY || tries == 30)
			return fail_errno(err, "cannot remove %s: %m", path);
		usleep(100000);
	}
	return true;
}

static void drop_temporary(void *path)
{
	struct error err;

	if (!directory_remove(path, &err))
		log_warning("%s", err.cause);
}

bool directory_private(struct pool *pool, const char *purpose, const char **path, struct error *err)
{
	const char *setting = getenv("TMPDIR");
	const char *parent = path_absolute(pool, setting && *setting ? setting : "/tmp");
	char *directory = path_join(pool, parent, text_format(pool, "urpack-%s-XXXXXX", purpose));

	if (!mkdtemp(directory))
		return fail(err, "set TMPDIR to a directory where you can write",
			    "cannot make a directory in %s: %m", parent);
	*path = directory;
	return true;
}

bool directory_temporary(struct pool *pool, const char *purpose, const char **path,
			 struct error *err)
{
	if (!directory_private(pool, purpose, path, err))
		return false;
	pool_defer(pool, drop_temporary, (void *)*path);
	return true;
}

bool directory_sync(const char *path, struct error *err)
{
	AUTO_FD int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	/* EINVAL: this file system does not sync directories. */
	if (fd < 0 || (fsync(fd) < 0 && errno != EINVAL))
		return fail_errno(err, "cannot write the directory %s: %m", path);
	return true;
}

bool directory_list(struct pool *pool, const char *path, struct names *names, struct error *err)
{
	DIR *directory = opendir(path);
	struct names found = { 0 };

	if (!directory)
		return fail_errno(err, "cannot read the directory %s: %m", path);
	for (const struct dirent *entry; (errno = 0, entry = readdir(directory));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			names_add(pool, &found, text_copy(pool, entry->d_name));

	bool ok = errno == 0 || fail_errno(err, "cannot read the directory %s: %m", path);

	closedir(directory);
	*names = names_sorted(pool, found);
	return ok;
}

static bool walk(const char *path, const char *prefix, directory_filter *keep,
		 directory_visitor *visit, void *data, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names names = { 0 };

	if (!directory_list(&pool, path, &names, err))
		return false;
	FOR_EACH(name, names) {
		struct directory_entry entry = {
			.path = path_join(&pool, path, *name),
			.relative = text_format(&pool, "%s%s", prefix, *name),
		};

		if (text_equal(*name, ".git"))
			continue;
		if (lstat(entry.path, &entry.info) < 0)
			return fail_errno(err, "cannot read %s: %m", entry.path);
		if (keep && !keep(&entry))
			continue;
		if (!visit(&entry, data, err))
			return false;
		if (S_ISDIR(entry.info.st_mode) &&
		    !walk(entry.path, text_format(&pool, "%s/", entry.relative), keep, visit, data,
			  err))
			return false;
	}
	return true;
}

bool directory_walk(const char *top, directory_visitor *visit, void *data, struct error *err)
{
	return walk(top, "", NULL, visit, data, err);
}

bool directory_walk_some(const char *top, directory_filter *keep, directory_visitor *visit,
			 void *data, struct error *err)
{
	return walk(top, "", keep, visit, data, err);
}
