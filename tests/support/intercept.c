/*
 * Preloaded into the placement program, to stage what a test cannot otherwise bring about.
 *
 *   BEFORE_OPENING=NAME, BEFORE=COMMAND   runs the command once, before a file of that name is
 * opened UNREADABLE=NAME                       opening a file of that name fails with EIO
 *   NETWORK=DIRECTORY                     all below it is on NFS
 *   NO_LOCKS=1                            the file system has no locks
 *   GLIBC=VERSION                         the C library claims to be that one
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum {
	NFS_MAGIC = 0x6969
};

static bool is_named(const char *variable, const char *path)
{
	const char *name = getenv(variable);

	return name && strcmp(name, basename(path)) == 0;
}

static bool may_open(const char *path)
{
	if (is_named("BEFORE_OPENING", path)) {
		unsetenv("BEFORE_OPENING");
		/* NOLINTNEXTLINE(cert-env33-c): the test's own command */
		if (system(getenv("BEFORE")) != 0)
			abort();
	}
	errno = EIO;
	return !is_named("UNREADABLE", path);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */

int openat64(int directory, const char *path, int flags, ...)
{
	va_list args;

	va_start(args, flags);

	mode_t mode = flags & O_CREAT ? va_arg(args, mode_t) : 0;

	va_end(args);
	return may_open(path) ? REAL(openat64)(directory, path, flags, mode) : -1;
}

/* The program creates no file with this call. */
int open64(const char *path, int flags, ...)
{
	return may_open(path) ? REAL(open64)(path, flags, 0666) : -1;
}

static bool is_on_network(int fd)
{
	const char *top = getenv("NETWORK");
	char link[64], path[PATH_MAX] = "";

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return top && readlink(link, path, sizeof(path) - 1) > 0 &&
	       strncmp(path, top, strlen(top)) == 0;
}

int fstatfs64(int fd, struct statfs64 *info)
{
	int result = REAL(fstatfs64)(fd, info);

	if (is_on_network(fd))
		info->f_type = NFS_MAGIC;
	return result;
}

int fcntl(int fd, int command, ...)
{
	va_list args;

	va_start(args, command);

	void *argument = va_arg(args, void *);

	va_end(args);
	errno = ENOLCK;
	return command == F_SETLK && getenv("NO_LOCKS") ? -1 : REAL(fcntl)(fd, command, argument);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

const char *gnu_get_libc_version(void)
{
	return getenv("GLIBC") ?: REAL(gnu_get_libc_version)();
}
