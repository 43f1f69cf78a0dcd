#include "node/place/files/route.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	LINK_LIMIT = 40 /* as in Linux */
};

struct walker {
	struct followed_path route;
	const char *system_root;
	const char *rest; /* of the path */
	unsigned links;
};

/* Takes over `fd`. It tries the directory, because on a share the mode does not tell. */
static void enter(struct walker *walker, int fd, const char *real)
{
	struct folder *folder = &walker->route.folder;
	struct stat info;
	int cause = fd >= 0 && fstatat(fd, ".", &info, 0) == 0 ? 0 : errno;

	drop_fd(&folder->fd);
	folder->fd = cause ? -1 : fd;
	folder->path =
		walker->system_root ? path_join(folder->pool, walker->system_root, real) : real;
	walker->route.real = real;
	if (!cause)
		return;
	drop_fd(&fd);
	if (cause == EACCES)
		folder_fail(folder, "cannot enter %s; run this as a user who can (%s)",
			    folder->path, strerror(cause));
	else if (cause != ENOENT && cause != ENOTDIR && cause != ENAMETOOLONG)
		folder_fail(folder, "cannot enter %s (%s)", folder->path, strerror(cause));
}

/* Goes on from the top, through `path` and then the rest. */
static void restart(struct walker *walker, const char *path)
{
	walker->rest = text_format(walker->route.folder.pool, "%s/%s", path, walker->rest);
	enter(walker, open(walker->system_root ?: "/", O_PATH | O_DIRECTORY | O_CLOEXEC), "/");
}

/* False if the name is no link. Its owner and its target are read from one descriptor. */
static bool follow_link(struct walker *walker, const char *name)
{
	struct followed_path *route = &walker->route;
	AUTO_FD int fd = openat(route->folder.fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	char target[PATH_MAX + 1] = "";
	struct stat info;

	if (fd < 0 || fstat(fd, &info) < 0)
		return false;
	errno = ENOTDIR;
	if (!S_ISLNK(info.st_mode) || ++walker->links > LINK_LIMIT ||
	    readlinkat(fd, "", target, PATH_MAX) < 0)
		return false;
	if (!folder_is_private(&route->folder)) {
		bool is_only_owner = !route->untrusted || route->link_owner == info.st_uid;

		route->link_owner = is_only_owner ? info.st_uid : (uid_t)-1;
		route->untrusted = true;
	}
	if (target[0] == '/')
		restart(walker, target);
	else
		walker->rest = text_format(route->folder.pool, "%s/%s", target, walker->rest);
	return true;
}

static void step(struct walker *walker, const char *name)
{
	struct followed_path *route = &walker->route;
	struct pool *pool = route->folder.pool;

	if (text_equal(name, "."))
		return;
	/* Not by the entry "..", which changes when somebody moves the directory. */
	if (text_equal(name, "..")) {
		restart(walker, path_parent(pool, route->real));
		return;
	}

	const char *next = path_join(pool, route->real, name);
	int fd = openat(route->folder.fd, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd >= 0 || errno != ENOTDIR || !follow_link(walker, name))
		enter(walker, fd, next);
}

struct followed_path route_follow(const struct folder *job, const char *system_root,
				  const char *inside)
{
	struct walker walker = { .route.folder = { job->pool, job->failure, -1, NULL },
				 .system_root = system_root,
				 .rest = "" };
	struct folder *folder = &walker.route.folder;

	restart(&walker, inside);
	while (folder->fd >= 0 && *(walker.rest += strspn(walker.rest, "/"))) {
		const char *name = pool_copy(job->pool, walker.rest, strcspn(walker.rest, "/"));

		walker.rest += strlen(name);
		step(&walker, name);
	}
	*folder = folder_adopt(job, folder->fd, folder->path);
	return walker.route;
}

bool route_is_owners(const struct followed_path *route)
{
	return !route->untrusted || folder_stat(&route->folder, ".").st_uid == route->link_owner;
}

bool route_leaves(const struct followed_path *route, const char *tree)
{
	return route->untrusted &&
	       !text_starts(route->real, path_join(route->folder.pool, tree, ""));
}

bool route_remove_empty(struct pool *pool, const char *system_root, const char *real)
{
	struct first_failure ignored = { 0 };
	const struct folder job = { .pool = pool, .failure = &ignored };
	const char *above = path_parent(pool, real);
	struct followed_path parent = route_follow(&job, system_root, above);

	return text_equal(parent.real, above) &&
	       folder_remove_empty(&parent.folder, path_name(real));
}
