/*
 * Two locks keep runs apart. The first is the kernel's lock on a file, which ends with its holder.
 * Some network file systems have no such locks, or only within one machine, and urpack 0.2 took
 * none. So the workspace is a lock too: a run goes ahead only when it sees no other that may be in
 * use. A run that wrongly loses its workspace fails, as all that it publishes comes from there.
 */
#include "node/place/files/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "lib/base/path.h"
#include "lib/base/text.h"

/* In the name of a workspace whose run holds the kernel's lock. */
#define LOCKED ".locked-"

enum {
	/* Seconds without a change, after which a workspace that has no lock counts as abandoned.
	 */
	ABANDONED_AFTER = 60,
	/* Seconds for which a run waits. */
	PATIENCE = ABANDONED_AFTER + 10,
	/* Seconds after which it says so. */
	NOTICE_AFTER = 3,
	/* NODE_HOME holds lib/oneapi-ur. */
	NODE_HOME_DEPTH = 3
};

static const char *named(const struct folder *parent, const char *start, const char *rest)
{
	return text_format(parent->pool, "%s%s", start, rest);
}

static struct timespec now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time;
}

static void remove_tree(const struct folder *parent, const char *name, unsigned depth)
{
	struct folder folder = folder_open(parent, name);
	struct names entries = folder_list(&folder, "");

	FOR_EACH(entry, entries) {
		if (depth > 1 && S_ISDIR(folder_stat(&folder, *entry).st_mode))
			remove_tree(&folder, *entry, depth - 1);
		else
			folder_remove(&folder, *entry);
	}
	folder_remove_empty(parent, name);
}

void workspace_remove_node_home(const struct folder *folder)
{
	remove_tree(folder, NODE_HOME, NODE_HOME_DEPTH);
}

/* Only names such as a run makes, as somebody may have given another directory this name. */
static void clear(const struct workspace *ours, const char *name)
{
	struct first_failure ignored = { 0 };
	struct folder parent = *ours->parent;

	parent.failure = &ignored;

	struct folder folder = folder_open(&parent, name);
	struct names entries = folder_list(&folder, "");

	workspace_remove_node_home(&folder);
	FOR_EACH(entry, entries)
		if (text_starts(*entry, "libur_adapter_") || text_starts(*entry, ours->start))
			folder_remove(&folder, *entry);
	folder_remove_empty(&parent, name);
}

/* False while another run holds it. Where it cannot be had at all, the run goes on without it. */
static bool take_lock(struct workspace *workspace)
{
	const struct folder *parent = workspace->parent;
	const char *name = named(parent, workspace->start, "lock");
	int fd = openat(parent->fd, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
			0600);
	struct stat info;

	if (fd < 0)
		return true;
	/* Not flock(), which GPFS keeps within one machine. */
	if (fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) < 0) {
		bool is_held = errno == EAGAIN || errno == EACCES;

		close(fd);
		if (!is_held)
			unlinkat(parent->fd, name, 0);
		return !is_held;
	}
	/* The last holder removes the file, and a lock on that one keeps nobody out. */
	if (fstat(fd, &info) < 0 || folder_stat(parent, name).st_ino != info.st_ino) {
		close(fd);
		return false;
	}
	workspace->lock = fd;
	return true;
}

/* ".oneapi-ur-cuda.run.HOST." */
static const char *start_on_this_host(const struct workspace *workspace)
{
	struct utsname system = { 0 };

	uname(&system);
	return text_format(workspace->parent->pool, "%srun.%.*s.", workspace->start,
			   (int)strcspn(system.nodename, "/ \t\n"), system.nodename);
}

static void create(const struct placement *run, struct workspace *workspace)
{
	const struct folder *parent = workspace->parent;
	const char *name =
		text_format(parent->pool, "%s%d%s%ld", start_on_this_host(workspace), (int)getpid(),
			    workspace->lock < 0 ? "." : LOCKED, now().tv_nsec);
	const char *advice = run->profile->receipt.placed_by == RECEIPT_BY_INSTALLER
				     ? "; run this as the directory's owner, or give --prefix DIR"
				     : "";

	if (mkdirat(parent->fd, name, 0700) < 0) {
		folder_fail(parent, "cannot write in %s (%m)%s", parent->path, advice);
		return;
	}
	workspace->folder = folder_open(parent, name);
	if (!folder_is_private(&workspace->folder))
		folder_fail(parent, "cannot keep other users out of %s", workspace->folder.path);
}

static bool is_abandoned(const struct workspace *ours, const char *name, struct stat theirs)
{
	bool shares_our_lock = ours->lock >= 0 && strstr(name, LOCKED) &&
			       (text_starts(name, start_on_this_host(ours)) ||
				!folder_is_on_network(ours->parent));

	/* Both times come from the file server's clock. */
	return shares_our_lock ||
	       folder_stat(&ours->folder, ".").st_mtime - theirs.st_mtime > ABANDONED_AFTER;
}

/* Clears the abandoned workspaces. False if one remains that may be in use. */
static bool is_alone(const struct workspace *ours)
{
	struct names all = folder_list(ours->parent, named(ours->parent, ours->start, "run."));

	FOR_EACH(name, all) {
		struct stat info = folder_stat(ours->parent, *name);

		if (!S_ISDIR(info.st_mode) || text_equal(*name, path_name(ours->folder.path)))
			continue;
		if (!is_abandoned(ours, *name, info))
			return false;
		clear(ours, *name);
	}
	return true;
}

static bool try_open(const struct placement *run, struct workspace *workspace)
{
	if (!take_lock(workspace))
		return false;
	create(run, workspace);
	return !folder_has_failed(workspace->parent) && is_alone(workspace);
}

void workspace_close(struct workspace *workspace)
{
	const struct folder *parent = workspace->parent;

	if (workspace->folder.path)
		clear(workspace, path_name(workspace->folder.path));
	if (workspace->lock >= 0)
		unlinkat(parent->fd, named(parent, workspace->start, "lock"), 0);
	drop_fd(&workspace->lock);
}

/* One try, in a pool of its own: a long wait would otherwise use up the descriptors. */
static bool take_turn(const struct placement *run, const struct folder *parent, const char *start,
		      struct workspace *workspace)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct folder borrowed = *parent;

	borrowed.pool = &scratch;
	*workspace = (struct workspace){ .parent = &borrowed, .start = start, .lock = -1 };

	bool is_open = try_open(run, workspace) && !folder_has_failed(parent);

	if (!is_open)
		workspace_close(workspace);
	if (is_open || folder_has_failed(parent))
		pool_merge(parent->pool, &scratch);
	workspace->parent = parent;
	workspace->folder.pool = parent->pool;
	return is_open;
}

bool workspace_open(const struct placement *run, const struct folder *parent, const char *start,
		    struct workspace *workspace)
{
	time_t began = now().tv_sec;
	bool has_warned = false;

	while (!folder_has_failed(parent)) {
		if (take_turn(run, parent, start, workspace))
			return true;

		time_t waited = now().tv_sec - began;

		if (waited > PATIENCE)
			folder_fail(parent,
				    "another run holds the lock on %s; try again when it has ended",
				    parent->path);
		if (waited > NOTICE_AFTER && !has_warned) {
			placement_warn(run, "waiting for another run that is changing %s",
				       parent->path);
			has_warned = true;
		}
		/* Uneven pauses keep two runs from stepping back together for ever. */
		usleep((useconds_t)(10000 + now().tv_nsec / 10 % 90000));
	}
	return false;
}

bool workspace_has_traces(const struct folder *parent, const char *start)
{
	return folder_list(parent, named(parent, start, "run.")).count ||
	       folder_has(parent, named(parent, start, "lock"));
}
