#include "lib/host/sysroot.h"

#include <string.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	LINK_LIMIT = 40 /* as in Linux */
};

const char *sysroot_real(struct pool *pool, const char *root, const char *inside)
{
	const char *done = "/", *left = inside;
	struct stat info;

	if (!root)
		return path_real(pool, inside);
	for (unsigned links = 0; *(left += strspn(left, "/"));) {
		const char *name = pool_copy(pool, left, strcspn(left, "/"));

		left += strlen(name);
		if (text_equal(name, ".") || text_equal(name, "..")) {
			done = name[1] ? path_parent(pool, done) : done;
			continue;
		}

		const char *next = path_join(pool, done, name);
		const char *outside = path_join(pool, root, next);
		const char *target = path_link_target(pool, outside);

		if (lstat(outside, &info) < 0 || (target && ++links > LINK_LIMIT))
			return NULL;
		if (!target)
			done = next;
		else if (*(left = text_format(pool, "%s%s", target, left)) == '/')
			done = "/";
	}
	return done;
}

const char *sysroot_outside(struct pool *pool, const char *root, const char *inside)
{
	const char *real = sysroot_real(pool, root, inside);

	return real && root ? path_join(pool, root, real) : real;
}

const char *sysroot_inside(const char *root, const char *outside)
{
	if (!root || text_equal(root, "/"))
		return outside;
	if (text_equal(outside, root))
		return "/";
	return text_starts(outside, root) && outside[strlen(root)] == '/' ? outside + strlen(root)
									  : NULL;
}

bool sysroot_is_file(const char *root, const char *inside)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *outside = sysroot_outside(&pool, root, inside);

	return outside && path_is_file(outside);
}

const char *sysroot_text(struct pool *pool, const char *root, const char *inside)
{
	const char *outside = sysroot_outside(pool, root, inside);

	return outside ? file_text(pool, outside) : NULL;
}

/* `pattern` has no slash. */
static void add_matches(struct pool *pool, const char *root, const char *directory,
			const char *pattern, struct names *found)
{
	const char *outside = sysroot_outside(pool, root, directory);

	if (!outside)
		return;

	struct names matches = path_glob(pool, outside, pattern);

	FOR_EACH(match, matches)
		names_add(pool, found, path_join(pool, directory, path_name(*match)));
}

/* One level at a time, as glob() would follow an absolute link out of the image. */
struct names sysroot_glob(struct pool *pool, const char *root, const char *directory,
			  const char *pattern)
{
	struct names levels = names_split(pool, pattern, "/"), found = { 0 };

	names_add(pool, &found, directory);
	FOR_EACH(level, levels) {
		struct names parents = found;

		found = (struct names){ 0 };
		FOR_EACH(parent, parents)
			add_matches(pool, root, *parent, *level, &found);
	}
	return found;
}
