#include "lib/base/path.h"

#include <glob.h>
#include <limits.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/text.h"

char *path_join(struct pool *pool, const char *directory, const char *name)
{
	return text_format(pool, "%s%s%s", directory, text_ends(directory, "/") ? "" : "/",
			   name + strspn(name, "/"));
}

char *path_parent(struct pool *pool, const char *path)
{
	size_t size = strlen(path);

	while (size > 1 && path[size - 1] == '/')
		size--;
	while (size && path[size - 1] != '/')
		size--;
	while (size > 1 && path[size - 1] == '/')
		size--;
	return size ? pool_copy(pool, path, size) : text_copy(pool, ".");
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *path_absolute(struct pool *pool, const char *path)
{
	char here[PATH_MAX];

	if (path[0] == '/' || !getcwd(here, sizeof(here)))
		return path;
	return path_join(pool, here, path);
}

const char *path_real(struct pool *pool, const char *path)
{
	char real[PATH_MAX];

	return realpath(path, real) ? text_copy(pool, real) : NULL;
}

const char *path_link_target(struct pool *pool, const char *path)
{
	char target[PATH_MAX];
	ssize_t size = readlink(path, target, sizeof(target));

	return size < 0 ? NULL : pool_copy(pool, target, (size_t)size);
}

bool path_is_file(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

bool path_is_directory(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

struct names path_glob(struct pool *pool, const char *directory, const char *pattern)
{
	struct buffer literal = { .pool = pool };
	struct names found = { 0 };
	glob_t matches;

	for (const char *at = directory; *at; at++)
		buffer_format(&literal, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
	if (glob(path_join(pool, buffer_text(&literal), pattern), 0, NULL, &matches) == 0)
		for (size_t i = 0; i < matches.gl_pathc; i++)
			names_add(pool, &found, text_copy(pool, matches.gl_pathv[i]));
	globfree(&matches);
	return found;
}

const char *path_find(struct pool *pool, const char *directory, ...)
{
	const char *found = NULL;
	va_list args;

	va_start(args, directory);
	for (const char *pattern; !found && (pattern = va_arg(args, const char *));) {
		struct names matches = path_glob(pool, directory, pattern);

		FOR_EACH(match, matches)
			if (!found && path_is_file(*match))
				found = *match;
	}
	va_end(args);
	return found;
}

static bool is_program(const char *path)
{
	return path_is_file(path) && access(path, X_OK) == 0;
}

const char *path_program(struct pool *pool, const char *name)
{
	const char *search = getenv("PATH");
	struct names directories = names_split(pool, search ? search : "/usr/bin:/bin", ":");

	if (strchr(name, '/'))
		return is_program(name) ? path_absolute(pool, name) : NULL;
	FOR_EACH(directory, directories) {
		const char *path = path_join(pool, *directory, name);

		if (is_program(path))
			return path_absolute(pool, path);
	}
	return NULL;
}

static const char *user_directory(struct pool *pool, const char *variable, const char *in_home)
{
	const char *base = getenv(variable), *home = getenv("HOME");

	if (base && base[0] == '/')
		return path_join(pool, base, "urpack");
	if (!home || !*home) {
		const struct passwd *user = getpwuid(getuid());

		home = user ? user->pw_dir : NULL;
	}
	return home ? path_join(pool, home, in_home) : NULL;
}

const char *path_user_cache(struct pool *pool)
{
	return user_directory(pool, "XDG_CACHE_HOME", ".cache/urpack");
}

const char *path_user_data(struct pool *pool)
{
	return user_directory(pool, "XDG_DATA_HOME", ".local/share/urpack");
}
