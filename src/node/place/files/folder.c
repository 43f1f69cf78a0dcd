#include "node/place/files/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/vfs.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/*
 * As statfs() names them. FUSE is left out, because it also serves the local disks of rootless
 * containers.
 */
static const uint32_t network_file_systems[] = {
	0x00006969, /* NFS */
	0x0bd00bd0, /* Lustre */
	0x47504653, /* GPFS */
	0x19830326, /* BeeGFS */
	0x00c36400, /* Ceph */
	0xaad7aaea, /* PanFS */
	0xff534d42, /* CIFS */
	0xfe534d42, /* SMB 2 and 3 */
	0x5346414f, /* OpenAFS */
	0x6b414653, /* the kernel's AFS */
	0x01161970, /* GFS2 */
	0x7461636f, /* OCFS2 */
};

void folder_fail(const struct folder *folder, const char *format, ...)
{
	char message[8192];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	if (!folder_has_failed(folder))
		folder->failure->message = text_copy(folder->pool, message);
}

bool folder_has_failed(const struct folder *folder)
{
	return folder->failure->message != NULL;
}

static void fail_to(const char *verb, const struct folder *folder, const char *name)
{
	folder_fail(folder, "cannot %s %s/%s (%m); remove the cause and try again", verb,
		    folder->path, name);
}

static void close_deferred(void *fd)
{
	drop_fd(fd);
}

struct folder folder_adopt(const struct folder *other, int fd, const char *path)
{
	pool_defer(other->pool, close_deferred, pool_copy(other->pool, &fd, sizeof(fd)));
	return (struct folder){ other->pool, other->failure, fd, path };
}

struct folder folder_open(const struct folder *folder, const char *name)
{
	int fd = -1;

	if (S_ISDIR(folder_stat(folder, name).st_mode)) {
		fd = openat(folder->fd, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		if (fd < 0)
			fail_to("open", folder, name);
	}
	return folder_adopt(folder, fd, path_join(folder->pool, folder->path, name));
}

bool folder_is_private(const struct folder *folder)
{
	struct stat info;

	return fstat(folder->fd, &info) == 0 && !(info.st_mode & (S_IWGRP | S_IWOTH)) &&
	       (info.st_uid == 0 || info.st_uid == geteuid());
}

bool folder_is_writable(const struct folder *folder)
{
	return faccessat(folder->fd, ".", W_OK, 0) == 0;
}

bool folder_is_on_network(const struct folder *folder)
{
	struct statfs info;

	if (fstatfs(folder->fd, &info) < 0) {
		fail_to("examine", folder, ".");
		return false;
	}
	for (size_t i = 0; i < COUNT(network_file_systems); i++)
		if ((uint32_t)info.f_type == network_file_systems[i])
			return true;
	return false;
}

struct stat folder_stat(const struct folder *folder, const char *name)
{
	struct stat info;

	if (folder->fd >= 0 && fstatat(folder->fd, name, &info, AT_SYMLINK_NOFOLLOW) == 0)
		return info;
	if (folder->fd >= 0 && errno != ENOENT)
		fail_to("examine", folder, name);
	return (struct stat){ 0 };
}

bool folder_has(const struct folder *folder, const char *name)
{
	return folder_stat(folder, name).st_mode != 0;
}

const char *folder_link(const struct folder *folder, const char *name)
{
	char target[PATH_MAX];

	if (!S_ISLNK(folder_stat(folder, name).st_mode))
		return NULL;

	ssize_t size = readlinkat(folder->fd, name, target, sizeof(target));

	if (size >= 0)
		return pool_copy(folder->pool, target, (size_t)size);
	fail_to("read", folder, name);
	return NULL;
}

bool folder_links_to(const struct folder *folder, const char *name, const char *target)
{
	const char *actual = folder_link(folder, name);

	return actual && text_equal(actual, target);
}

bool folder_resolves(const struct folder *folder, const char *name)
{
	struct stat info;

	if (fstatat(folder->fd, name, &info, 0) == 0)
		return true;
	if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
		fail_to("examine", folder, name);
	return false;
}

static int open_for_reading(const struct folder *folder)
{
	return openat(folder->fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

struct names folder_list(const struct folder *folder, const char *start)
{
	struct names names = { 0 };

	if (folder->fd < 0)
		return names;

	int fd = open_for_reading(folder);
	DIR *stream = fd < 0 ? NULL : fdopendir(fd);

	if (!stream) {
		if (errno != EACCES)
			fail_to("list", folder, "");
		drop_fd(&fd);
		return names;
	}
	for (const struct dirent *entry; errno = 0, (entry = readdir(stream));)
		if (text_starts(entry->d_name, start) && !text_equal(entry->d_name, ".") &&
		    !text_equal(entry->d_name, ".."))
			names_add(folder->pool, &names, text_copy(folder->pool, entry->d_name));
	if (errno)
		fail_to("list", folder, "");
	closedir(stream);
	return names_sorted(folder->pool, names);
}

bool folder_map(struct pool *pool, const struct folder *folder, const char *name,
		struct bytes *content)
{
	struct error err;

	if (!S_ISREG(folder_stat(folder, name).st_mode))
		return false;

	AUTO_FD int fd = openat(folder->fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (file_map_descriptor(pool, fd, name, content, &err))
		return true;
	folder_fail(folder, "%s: %s", folder->path, err.cause);
	return false;
}

void folder_write(const struct folder *folder, const char *name, mode_t mode, struct bytes content)
{
	if (folder_has_failed(folder))
		return;

	AUTO_FD int fd = openat(folder->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0 || !file_write_all(fd, content) || fchmod(fd, mode) < 0 || fsync(fd) < 0)
		fail_to("write", folder, name);
}

void folder_add_link(const struct folder *folder, const char *name, const char *target)
{
	if (!folder_has_failed(folder) && symlinkat(target, folder->fd, name) < 0)
		fail_to("create", folder, name);
}

struct folder folder_add_directory(const struct folder *folder, const char *name)
{
	if (!folder_has_failed(folder) && mkdirat(folder->fd, name, 0755) < 0 && errno != EEXIST)
		fail_to("create", folder, name);
	return folder_open(folder, name);
}

void folder_move(const struct folder *from, const char *name, const struct folder *to,
		 const char *new_name)
{
	if (!folder_has_failed(from) && renameat(from->fd, name, to->fd, new_name) < 0)
		fail_to("write", to, new_name);
}

void folder_remove(const struct folder *folder, const char *name)
{
	if (folder_has(folder, name) && !folder_has_failed(folder) &&
	    unlinkat(folder->fd, name, 0) < 0 && errno != ENOENT)
		fail_to("remove", folder, name);
}

bool folder_remove_empty(const struct folder *folder, const char *name)
{
	if (!S_ISDIR(folder_stat(folder, name).st_mode) || folder_has_failed(folder))
		return false;
	if (unlinkat(folder->fd, name, AT_REMOVEDIR) == 0)
		return true;
	if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOENT)
		fail_to("remove", folder, name);
	return false;
}

void folder_sync(const struct folder *folder)
{
	AUTO_FD int fd = open_for_reading(folder);

	if (fd >= 0 && !folder_has_failed(folder))
		fsync(fd);
}
