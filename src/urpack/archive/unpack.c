/*
 * The files are written here, not by libarchive's archive_write_disk. At each entry, that writer
 * sets the umask of the whole process to 0 for a moment, while other threads of a build create
 * files. Its secure flags also do not look at where a link leads.
 */
#include "urpack/archive/unpack.h"

#include <fcntl.h>
#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/archive/archive_input.h"

#define DAMAGED "get the archive again"
#define OVERSIZED "check that it is the right archive"

enum {
	BLOCK = 65536,
	LONGEST_NAME = 1024
};

struct pending_link {
	const char *path;
	const char *target;
};

struct unpacker {
	struct pool *pool;
	const char *directory;
	unpack_chooser *choose;
	void *data;
	long long scanned_size, kept_size;
	long scanned_entries, kept_entries;
	/* Made last, so that nothing is ever written through one. */
	struct LIST_OF(struct pending_link) links;
};

static bool unreadable(struct archive *archive, struct error *err)
{
	return fail(err, DAMAGED, "it is no whole tar, zip or deb archive (%s)",
		    archive_input_trouble(archive));
}

/* Without "." and doubled slashes; NULL for a path that is absolute or has a "..". */
static const char *clean_name(struct pool *pool, const char *name)
{
	struct names parts = names_split(pool, name, "/"), kept = { 0 };

	FOR_EACH(part, parts)
		if (!text_equal(*part, "."))
			names_add(pool, &kept, *part);
	return name[0] == '/' || names_has(parts, "..") ? NULL : names_join(pool, kept, "/");
}

/*
 * ".." may only lead: there it climbs real directories, while after a name it could climb out of
 * another link. What follows can pass only through links that stay inside themselves.
 */
static bool stays_inside(struct pool *pool, const char *kept, const char *target)
{
	struct names parts = names_split(pool, target, "/");
	size_t room = names_split(pool, kept, "/").count - 1;

	FOR_EACH(part, parts) {
		if (!text_equal(*part, ".."))
			room = 0;
		else if (room-- == 0)
			return false;
	}
	return target[0] != '/' && parts.count && strlen(target) <= LONGEST_NAME;
}

static bool count_kept(struct unpacker *unpacker, long long size, struct error *err)
{
	unpacker->kept_size += size;
	if (unpacker->kept_size > UNPACK_KEPT_SIZE_LIMIT)
		return fail(err, OVERSIZED,
			    "what is needed of it unpacks to more than the limit of 1 GiB");
	return true;
}

static bool write_file(struct unpacker *unpacker, struct archive *archive,
		       struct archive_entry *entry, const char *path, struct error *err)
{
	/* Counted at once where the header gives it; a zip file's header may be silent, or lie. */
	long long declared = archive_entry_size(entry), written = 0;
	char block[BLOCK];
	la_ssize_t size;

	if (!count_kept(unpacker, declared, err))
		return false;

	AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0 || fchmod(fd, archive_entry_perm(entry) & 0100 ? 0755 : 0644) < 0)
		return fail_errno(err, "cannot create %s: %m", path);
	while ((size = archive_read_data(archive, block, sizeof(block))) > 0) {
		written += size;
		if (written > declared && !count_kept(unpacker, size, err))
			return false;
		if (!file_write_all(fd, (struct bytes){ block, (size_t)size }))
			return fail_errno(err, "cannot write %s: %m", path);
	}
	return size == 0 || unreadable(archive, err);
}

static bool write_hard_link(struct pool *pool, struct unpacker *unpacker, const char *original,
			    const char *path, struct error *err)
{
	const char *name = clean_name(pool, original);
	const char *kept = name ? unpacker->choose(pool, name, unpacker->data) : NULL;

	if (!kept)
		return fail(err, DAMAGED, "it has a hard link to %s, outside what is kept",
			    original);
	return link(path_join(pool, unpacker->directory, kept), path) == 0 ||
	       fail_errno(err, "cannot create %s: %m", path);
}

static bool keep_entry(struct pool *pool, struct unpacker *unpacker, struct archive *archive,
		       struct archive_entry *entry, const char *kept, struct error *err)
{
	const char *path = path_join(pool, unpacker->directory, kept);
	const char *parent = path_parent(pool, path), *target = archive_entry_symlink(entry);

	/* One deep name can bring hundreds of directories with it. */
	for (const char *up = parent; !path_is_directory(up); up = path_parent(pool, up))
		unpacker->kept_entries++;
	if (++unpacker->kept_entries > UNPACK_KEPT_ENTRY_LIMIT)
		return fail(err, OVERSIZED,
			    "what is needed of it has more than the limit of %d entries",
			    UNPACK_KEPT_ENTRY_LIMIT);
	if (!directory_create(parent, err))
		return false;
	if (archive_entry_hardlink(entry))
		return write_hard_link(pool, unpacker, archive_entry_hardlink(entry), path, err);
	if (archive_entry_filetype(entry) == AE_IFREG)
		return write_file(unpacker, archive, entry, path, err);
	if (archive_entry_filetype(entry) != AE_IFLNK || !target)
		return fail(err, DAMAGED, "its %s is a device or another special file", kept);
	if (!stays_inside(pool, kept, target))
		return fail(err, DAMAGED, "its link %s leads outside, to %s", kept, target);
	LIST_ADD(unpacker->pool, unpacker->links,
		 { text_copy(unpacker->pool, path), text_copy(unpacker->pool, target) });
	return true;
}

static bool count_scanned(struct unpacker *unpacker, struct archive_entry *entry, struct error *err)
{
	long long size = archive_entry_size(entry);

	if (size < 0 || size > UNPACK_SCANNED_SIZE_LIMIT - unpacker->scanned_size)
		return fail(err, OVERSIZED, "it unpacks to more than the limit of 16 GiB");
	unpacker->scanned_size += size;
	if (++unpacker->scanned_entries > UNPACK_SCANNED_ENTRY_LIMIT)
		return fail(err, OVERSIZED, "it has more than the limit of %d entries",
			    UNPACK_SCANNED_ENTRY_LIMIT);
	return true;
}

static bool visit_entry(struct unpacker *unpacker, struct archive *archive,
			struct archive_entry *entry, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *raw = archive_entry_pathname(entry);

	if (!raw)
		raw = archive_entry_pathname_utf8(entry);
	if (!count_scanned(unpacker, entry, err))
		return false;
	/* No name: a zip entry that our locale cannot spell. Nothing that is built has one. */
	if (!raw)
		return true;
	if (strlen(raw) > LONGEST_NAME)
		return fail(err, OVERSIZED, "it has a name longer than the limit of %d bytes",
			    LONGEST_NAME);

	const char *name = clean_name(&pool, raw);

	if (!name)
		return fail(err, DAMAGED, "its entry %s leads outside the archive", raw);
	if (!*name || archive_entry_filetype(entry) == AE_IFDIR)
		return true;

	const char *kept = unpacker->choose(&pool, name, unpacker->data);

	return !kept || keep_entry(&pool, unpacker, archive, entry, kept, err);
}

static la_ssize_t read_member(struct archive *inner, void *outer, const void **block)
{
	la_int64_t offset;
	size_t size = 0;
	int status = archive_read_data_block(outer, block, &size, &offset);

	(void)inner;
	if (status == ARCHIVE_EOF)
		return 0;
	return status == ARCHIVE_OK ? (la_ssize_t)size : -1;
}

static bool visit_all(struct unpacker *unpacker, struct archive *archive, struct error *err);

static bool visit_deb_data(struct unpacker *unpacker, struct archive *deb, struct error *err)
{
	struct archive *inner = archive_input_new(unpacker->pool);

	archive_read_support_format_tar(inner);
	if (archive_read_open(inner, deb, NULL, read_member, NULL) != ARCHIVE_OK)
		return unreadable(inner, err);
	return visit_all(unpacker, inner, err);
}

static bool visit_all(struct unpacker *unpacker, struct archive *archive, struct error *err)
{
	struct archive_entry *entry;
	int status;

	while ((status = archive_input_next(archive, &entry)) == ARCHIVE_OK) {
		if ((archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_AR) {
			if (!visit_entry(unpacker, archive, entry, err))
				return false;
			continue;
		}

		const char *member = archive_entry_pathname(entry);

		if (member && text_starts(member, "data.tar"))
			return visit_deb_data(unpacker, archive, err);
		if (!count_scanned(unpacker, entry, err))
			return false;
	}
	return status == ARCHIVE_EOF || unreadable(archive, err);
}

bool unpack_archive(const char *path, const char *directory, unpack_chooser *choose, void *data,
		    struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct unpacker unpacker = {
		.pool = &pool, .directory = directory, .choose = choose, .data = data
	};
	struct archive *archive = archive_input_new(&pool);

	archive_read_support_format_tar(archive);
	archive_read_support_format_ar(archive);
	archive_read_support_format_zip(archive);
	if (archive_read_open_filename(archive, path, BLOCK) != ARCHIVE_OK)
		return unreadable(archive, err);
	if (!directory_create(directory, err) || !visit_all(&unpacker, archive, err))
		return false;
	FOR_EACH(link, unpacker.links)
		if (symlink(link->target, link->path) < 0)
			return fail_errno(err, "cannot create the link %s: %m", link->path);
	return true;
}
