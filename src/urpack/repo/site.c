#include "urpack/repo/site.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#include <linux/fs.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/url.h"
#include "urpack/archive/limits.h"
#include "urpack/io/digest.h"
#include "urpack/repo/prune.h"

#define LOCK_FILE ".urpack-lock"
#define WORK_DIRECTORY ".urpack-work"

enum {
	LONGEST_URL = 1000
};

bool site_clean_url(struct pool *pool, const char *given, const char **clean, struct error *err)
{
	*clean = NULL;
	if (!given)
		return true;

	const char *trimmed = text_trim(pool, given);
	char *url = text_copy(pool, url_public(pool, trimmed));

	if (!text_equal(url, trimmed))
		log_warning("--base-url: the user, password and query are left out of the site; "
			    "each client must be given its own");
	/* The message does not quote it, since even a bad address may hold a password. */
	if (!text_matches(url, "^(https?://[^/]|file:///[^/])") || strlen(url) > LONGEST_URL)
		return fail_usage(err, "give the address at which clients will find the site",
				  "--base-url: expected up to %d bytes that start with https://, "
				  "http:// or file:///",
				  LONGEST_URL);
	/* dnf would expand a $, and cut the address at a comma or a space. */
	if (!text_matches(url, "^[][A-Za-z0-9._~:/%+@=&'()-]+$"))
		return fail_usage(err, "percent-encode it, as %20 for a space",
				  "--base-url holds a character that package managers misread");
	for (size_t end = strlen(url); url[--end] == '/';)
		url[end] = '\0';
	*clean = url;
	return true;
}

bool site_set_address(struct site *site, const char *base_url, struct error *err)
{
	if (base_url)
		site->listing.base_url = base_url;
	return site->listing.base_url ||
	       fail_usage(err, "give the address at which clients will find it",
			  "%s needs --base-url URL, once", site->top);
}

static void close_site(void *resource)
{
	AUTO_POOL struct pool pool = { 0 };
	const struct site *site = resource;
	struct error left_for_next_run;
	bool removed = !site->keep_work && directory_remove(site->work, &left_for_next_run);

	(void)removed;
	unlink(path_join(&pool, site->top, LOCK_FILE));
	if (site->is_new)
		rmdir(site->top);
	close(site->lock);
}

/* Without a listing nothing here is ours, so nothing may be in the way. */
static bool check_unused(struct pool *pool, const struct site *site, struct error *err)
{
	const char *name = site->listing.name;
	const char *ours = text_format(
		pool,
		"^(packages|repodata|channels|dists|mirrorlist(-.+)?|index\\.html|"
		"manifest\\.json|key\\.(asc|gpg)|SHA256SUMS(\\.asc)?|"
		"listing\\.json\\.gpg|%s(-.+)?\\.(repo|sources)|%s-release\\.(rpm|deb))$",
		name, name);
	struct names present;

	if (!directory_list(pool, site->top, &present, err))
		return false;
	FOR_EACH(file, present)
		if (text_matches(*file, ours))
			return fail(err,
				    "choose an empty directory, or restore " LISTING_FILE
				    " if this is a site of urpack's",
				    "%s has no " LISTING_FILE ", and its %s would be overwritten",
				    site->top, *file);
	return true;
}

static bool move_packages_in(const struct site *site, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *packages = path_join(&pool, site->top, "packages");

	FOR_EACH(entry, site->listing.entries) {
		const char *from = path_join(&pool, site->work, entry->path);
		const char *to = path_join(&pool, site->top, entry->path);
		const char *directory = path_parent(&pool, to);

		if (entry->withdrawn || !path_is_file(from) || path_link_target(&pool, from))
			continue;
		if (!directory_create(directory, err))
			return false;
		if (rename(from, to) < 0)
			return fail_errno(err, "cannot write %s: %m", to);
		if (!text_equal(directory, packages) && !directory_sync(directory, err))
			return false;
	}
	return !path_is_directory(packages) || directory_sync(packages, err);
}

bool site_open(struct pool *pool, const char *path, struct listing fresh, struct site **opened,
	       struct error *err)
{
	struct site *site = *opened = pool_alloc(pool, sizeof(*site));
	const char *top = path_absolute(pool, path);
	const char *listing = path_join(pool, top, LISTING_FILE);

	*site = (struct site){
		.top = top,
		.work = path_join(pool, top, WORK_DIRECTORY),
		.listing = fresh,
		.keep_work = true,
		.is_new = !path_is_directory(top),
	};
	/* A web server must get into the directories, whatever umask guards the key. */
	umask(umask(0) & 022);
	if (!directory_create(top, err) ||
	    !file_lock(path_join(pool, top, LOCK_FILE), &site->lock, err))
		return false;
	pool_defer(pool, close_site, site);
	if (!(path_is_file(listing) ? listing_load(pool, listing, &site->listing, err)
				    : check_unused(pool, site, err)) ||
	    !move_packages_in(site, err))
		return false;
	site->keep_work = false;
	return directory_remove(site->work, err) &&
	       directory_create(path_join(pool, site->work, "packages"), err);
}

bool site_gather(const struct site *site, struct error *err)
{
	FOR_EACH(entry, site->listing.entries) {
		AUTO_POOL struct pool pool = { 0 };
		const char *path = path_join(&pool, site->top, entry->path), *sha256 = NULL;
		const char *link = path_join(&pool, site->work, entry->path);

		/* A restored file is already in the work directory. */
		if (entry->withdrawn || path_is_file(link))
			continue;
		if (path_is_file(path) && !digest_of_file(&pool, path, &sha256, err))
			return false;
		/* Indexing it as it is now would put our signature on whatever changed it. */
		if (!text_equal(sha256, entry->sha256))
			return fail(err,
				    text_format(&pool, "restore it, or pass --withdraw %s",
						strchr(entry->path, '/') + 1),
				    "the published %s %s", path,
				    sha256 ? "has changed" : "is gone");
		if (entry->kind != ENTRY_RPM)
			continue;
		if (!directory_create(path_parent(&pool, link), err))
			return false;
		if (symlink(path, link) < 0)
			return fail_errno(err, "cannot create %s: %m", link);
	}
	return true;
}

bool site_read_rpm(struct pool *pool, const struct site *site, const struct entry *entry,
		   struct bytes *content, struct error *err)
{
	if (!file_read(pool, path_join(pool, site->work, entry->path), READER_SIZE_LIMIT, content,
		       err))
		return false;
	return text_equal(digest_of(pool, *content), entry->sha256) ||
	       fail(err, "publish again", "it changed during the publish");
}

bool site_move_rpm(struct site *site, struct entry *entry, const char *path, struct bytes content,
		   time_t replaced_at, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	json_object_set_new(site->listing.retired, entry->path, json_integer(replaced_at));
	listing_move(&site->listing, entry, path);
	return entry_check(entry, err) &&
	       file_publish(path_join(&pool, site->work, path), 0644, content, err);
}

static bool is_up_to_date(const char *top, const struct index_file *file)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *path = path_join(&pool, top, file->path);
	struct bytes present;
	struct error absent;

	if (!file_map(&pool, path, &present, &absent))
		return false;
	if (file->copy_of)
		return text_equal(digest_of(&pool, present), file->copy_of->sha256);
	return present.size == file->content.size &&
	       memcmp(present.data, file->content.data, present.size) == 0;
}

/* A file that is already right keeps its time, and so is not uploaded again. */
static struct index_files changed_files(struct pool *pool, const char *top,
					struct index_files files)
{
	struct index_files changed = { 0 };

	FOR_EACH(file, files)
		if (!is_up_to_date(top, file))
			LIST_ADD(pool, changed, *file);
	return changed;
}

static bool check_replaceable(const char *top, struct index_files files, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	FOR_EACH(file, files)
		if (text_matches(file->path, SHARED_DIRECTORIES) &&
		    path_is_file(path_join(&pool, top, file->path)) &&
		    !indexes_is_marked(top, file->path))
			return fail(err, "move that one away",
				    "%s has a %s that urpack did not publish", top, file->path);
	return true;
}

/* `top` is the site's, or its work directory. */
static bool write_file(const struct site *site, const char *top, const struct index_file *file,
		       struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *path = path_join(&pool, top, file->path);
	struct bytes content = file->content;
	time_t date = site->listing.date;
	/* A web server answers "not modified" for a file that is older than the client's copy. */
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = date } };

	if (file->copy_of &&
	    !file_map(&pool, path_join(&pool, site->top, file->copy_of->path), &content, err))
		return false;
	if (!file_publish(path, 0644, content, err))
		return false;
	if (date > time(NULL) && utimensat(AT_FDCWD, path, times, 0) < 0)
		return fail_errno(err, "cannot set the time of %s: %m", path);
	return true;
}

static bool write_each(const struct site *site, const char *top, struct index_files files,
		       struct error *err)
{
	FOR_EACH(file, files)
		if (!write_file(site, top, file, err))
			return false;
	return true;
}

static bool is_unsupported(int cause)
{
	return cause == EINVAL || cause == ENOSYS || cause == EOPNOTSUPP || cause == EPERM;
}

/* Exchanges the whole directory, so that repomd.xml and its signature always match. */
static bool replace_repomd(const struct site *site, struct index_files repomd, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *directory = path_parent(&pool, repomd.items[0].path);
	const char *live = path_join(&pool, site->top, directory);
	const char *next = path_join(&pool, site->work, directory);
	struct names names;
	bool linked = true;

	if (!directory_list(&pool, live, &names, err) || !directory_create(next, err))
		return false;
	FOR_EACH(name, names)
		if (linked && **name != '.')
			linked = link(path_join(&pool, live, *name),
				      path_join(&pool, next, *name)) == 0;
	if (linked && !write_each(site, site->work, repomd, err))
		return false;
	if (linked && syscall(SYS_renameat2, AT_FDCWD, next, AT_FDCWD, live, RENAME_EXCHANGE) == 0)
		return directory_sync(path_parent(&pool, live), err);
	/* NFS cannot exchange directories. */
	if (is_unsupported(errno))
		return write_each(site, site->top, repomd, err);
	return fail_errno(err, "cannot replace %s: %m", live);
}

/* How many files from `first` on are one channel's repomd.xml and those that go with it. */
static size_t count_repomd(struct index_files files, size_t first)
{
	const char *path = files.items[first].path;
	size_t stem = (size_t)(path_name(path) - path) + strlen("repomd.xml"), end = first;

	while (end < files.count && text_starts(path_name(path), "repomd.xml") &&
	       strncmp(files.items[end].path, path, stem) == 0)
		end++;
	return end - first;
}

static bool write_files(const struct site *site, struct index_files files, struct error *err)
{
	for (size_t i = 0; i < files.count;) {
		struct index_files repomd = { &files.items[i], count_repomd(files, i) };

		if (!(repomd.count ? replace_repomd(site, repomd, err)
				   : write_file(site, site->top, &files.items[i], err)))
			return false;
		i += repomd.count ? repomd.count : 1;
	}
	return true;
}

bool site_commit(struct site *site, const struct indexes *indexes, struct error *err)
{
	const char *listing = path_join(indexes->pool, site->top, LISTING_FILE);
	struct index_files changed = changed_files(indexes->pool, site->top, indexes->files);

	if (!check_replaceable(site->top, changed, err))
		return false;
	if (changed.count)
		site->listing.date = indexes->date;
	/* Set first, because listing_save() can fail after it has replaced the listing. */
	site->keep_work = true;
	if (!directory_sync(site->work, err) || !listing_save(&site->listing, listing, err) ||
	    !move_packages_in(site, err))
		return false;
	site->keep_work = false;
	return write_files(site, changed, err) && prune_site(indexes, &site->listing, err) &&
	       listing_save(&site->listing, listing, err) && directory_remove(site->work, err);
}
