#include "lib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/base/directory.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

static bool too_large(const char *path, size_t limit, struct error *err)
{
	return fail(err, "check that it is the right file",
		    "%s is larger than the limit of %zu bytes", path, limit);
}

bool file_read(struct pool *pool, const char *path, size_t limit, struct bytes *content,
	       struct error *err)
{
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct buffer buffer = { .pool = pool };
	struct stat info;
	char block[65536];

	if (fd < 0 || fstat(fd, &info) < 0)
		return fail_errno(err, "cannot read %s: %m", path);
	if (S_ISREG(info.st_mode) && (size_t)info.st_size > limit)
		return too_large(path, limit, err);
	buffer.capacity = S_ISREG(info.st_mode) ? (size_t)info.st_size + 1 : 1;
	buffer.data = pool_alloc(pool, buffer.capacity);
	for (ssize_t size; (size = read(fd, block, sizeof(block))) != 0;) {
		if (size < 0 && errno == EINTR)
			continue;
		if (size < 0)
			return fail_errno(err, "cannot read %s: %m", path);
		if (buffer.size + (size_t)size > limit)
			return too_large(path, limit, err);
		buffer_add(&buffer, block, (size_t)size);
	}
	*content = buffer_bytes(&buffer);
	return true;
}

const char *file_text(struct pool *pool, const char *path)
{
	struct bytes content;
	struct error ignored;

	if (!path_is_file(path) || !file_read(pool, path, (size_t)16 << 20, &content, &ignored))
		return NULL;
	return content.data;
}

static void unmap(void *mapping)
{
	const struct bytes *mapped = mapping;

	munmap((void *)mapped->data, mapped->size);
}

bool file_map(struct pool *pool, const char *path, struct bytes *content, struct error *err)
{
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return file_map_descriptor(pool, fd, path, content, err);
}

bool file_map_descriptor(struct pool *pool, int fd, const char *path, struct bytes *content,
			 struct error *err)
{
	struct stat info;

	if (fd < 0 || fstat(fd, &info) < 0)
		return fail_errno(err, "cannot read %s: %m", path);
	if (!S_ISREG(info.st_mode))
		return fail(err, "check the path", "%s is not a regular file", path);
	*content = (struct bytes){ "", (size_t)info.st_size };
	if (!content->size)
		return true;
	content->data = mmap(NULL, content->size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (content->data == MAP_FAILED)
		return fail_errno(err, "cannot read %s: %m", path);
	pool_defer(pool, unmap, pool_copy(pool, content, sizeof(*content)));
	return true;
}

bool file_write_all(int fd, struct bytes content)
{
	for (size_t done = 0; done < content.size;) {
		ssize_t size = write(fd, (const char *)content.data + done, content.size - done);

		if (size < 0 && errno != EINTR)
			return false;
		if (size > 0)
			done += (size_t)size;
	}
	return true;
}

bool file_write(const char *path, mode_t mode, struct bytes content, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	if (!directory_create(path_parent(&pool, path), err))
		return false;

	AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);

	if (fd < 0 || !file_write_all(fd, content) || fchmod(fd, mode) < 0)
		return fail_errno(err, "cannot write %s: %m", path);
	return true;
}

/* Lustre and some NFS mounts have no locks; one run at a time must still work there. */
static bool take_lock(int fd, const char *path)
{
	if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno == ENOSYS || errno == ENOLCK)
		return true;
	if (errno != EWOULDBLOCK)
		return false;
	log_step("waiting for another run, which holds %s", path);
	return TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0;
}

bool file_is_at(int fd, const char *path)
{
	struct stat ours, named;

	return fstat(fd, &ours) == 0 && lstat(path, &named) == 0 && named.st_ino == ours.st_ino;
}

bool file_lock(const char *path, int *fd, struct error *err)
{
	for (;;) {
		int held = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
		struct stat ours;

		if (held < 0 || !take_lock(held, path) || fstat(held, &ours) < 0) {
			fail_errno(err, "cannot create %s: %m", path);
			drop_fd(&held);
			return false;
		}
		/* While we waited, the holder may have renamed or removed it. */
		if (file_is_at(held, path)) {
			*fd = held;
			return true;
		}
		close(held);
	}
}

bool file_publish(const char *path, mode_t mode, struct bytes content, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *directory = path_parent(&pool, path);
	const char *draft = text_format(&pool, "%s/.%s.part", directory, path_name(path));
	AUTO_FD int fd = -1;

	if (!directory_create(directory, err) || !file_lock(draft, &fd, err))
		return false;
	if (ftruncate(fd, 0) < 0 || !file_write_all(fd, content) || fchmod(fd, mode) < 0 ||
	    fsync(fd) < 0 || rename(draft, path) < 0) {
		fail_errno(err, "cannot write %s: %m", path);
		unlink(draft);
		return false;
	}
	return directory_sync(directory, err);
}
