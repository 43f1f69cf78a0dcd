/*
 * Lets the program run on any glibc from 2.17, whichever glibc urpack was compiled with. An
 * adapter that was built for RHEL 8 can then be packaged on any other.
 *
 * A new glibc binds a few calls to symbol versions that an old one lacks. link.flags sends those
 * calls here. Should one be missed, a package's dependencies still name the glibc that it needs.
 */
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#else
#define FIRST_VERSION "GLIBC_2.17"
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */

/* The first version does not run constructors, and the program has none. */
__asm__(".symver first_start_main, __libc_start_main@" FIRST_VERSION);
int first_start_main(void *, void *, void *, void *, void *, void *, void *);

int __wrap___libc_start_main(void *a, void *b, void *c, void *d, void *e, void *f, void *g)
{
	return first_start_main(a, b, c, d, e, f, g);
}

__asm__(".symver first_vsscanf, vsscanf@" FIRST_VERSION);
int first_vsscanf(const char *text, const char *format, va_list args);

int __wrap___isoc23_sscanf(const char *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	int count = first_vsscanf(text, format, args);

	va_end(args);
	return count;
}

__asm__(".symver first_strtoul, strtoul@" FIRST_VERSION);
unsigned long first_strtoul(const char *text, char **end, int base);

unsigned long __wrap___isoc23_strtoul(const char *text, char **end, int base)
{
	return first_strtoul(text, end, base);
}

__asm__(".symver first_glob, glob64@" FIRST_VERSION);
int first_glob(const char *pattern, int flags, void *on_error, glob_t *matches);

int __wrap_glob64(const char *pattern, int flags, void *on_error, glob_t *matches)
{
	return first_glob(pattern, flags, on_error, matches);
}

__asm__(".symver first_fcntl, fcntl@" FIRST_VERSION);
int first_fcntl(int fd, int command, ...);

/* The program calls it only to take a lock. */
int __wrap_fcntl64(int fd, int command, struct flock *lock)
{
	return first_fcntl(fd, command, lock);
}

/* On the 64-bit processors that we package for, glibc's struct stat is the kernel's. */
int __wrap_fstatat64(int directory, const char *path, struct stat *info, int flags)
{
	return (int)syscall(SYS_newfstatat, directory, path, info, flags);
}

int __wrap_fstat64(int fd, struct stat *info)
{
	return (int)syscall(SYS_fstat, fd, info);
}

int __wrap_stat64(const char *path, struct stat *info)
{
	return __wrap_fstatat64(AT_FDCWD, path, info, 0);
}

int __wrap_lstat64(const char *path, struct stat *info)
{
	return __wrap_fstatat64(AT_FDCWD, path, info, AT_SYMLINK_NOFOLLOW);
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
