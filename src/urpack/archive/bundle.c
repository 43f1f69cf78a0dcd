#include "urpack/archive/bundle.h"

#include <stdlib.h>
#include <string.h>

#include <archive.h>
#include <archive_entry.h>

#include "lib/base/text.h"

void members_add_file(struct pool *pool, struct members *members, const char *path,
		      mode_t permissions, struct bytes content)
{
	LIST_ADD(pool, *members, { path, S_IFREG | permissions, content });
}

void members_add_link(struct pool *pool, struct members *members, const char *path,
		      const char *target)
{
	LIST_ADD(pool, *members, { path, S_IFLNK | 0777, text_bytes(target) });
}

void members_add_directory(struct pool *pool, struct members *members, const char *path)
{
	LIST_ADD(pool, *members, { path, S_IFDIR | 0755, text_bytes("") });
}

static int compare_paths(const void *one, const void *other)
{
	return strcmp(((const struct member *)one)->path, ((const struct member *)other)->path);
}

struct members members_sorted(struct pool *pool, struct members members)
{
	struct member *order = pool_copy(pool, members.items, members.count * sizeof(*order));
	struct members sorted = { 0 };

	qsort(order, members.count, sizeof(*order), compare_paths);
	for (size_t i = 0; i < members.count; i++)
		if (!i || compare_paths(&order[i - 1], &order[i]) != 0)
			LIST_ADD(pool, sorted, order[i]);
	return sorted;
}

struct members members_with_parents(struct pool *pool, struct members members)
{
	struct members all = { 0 };

	FOR_EACH(member, members) {
		const char *path = member->path;

		LIST_ADD(pool, all, *member);
		for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
			members_add_directory(pool, &all,
					      pool_copy(pool, path, (size_t)(slash - path)));
	}
	return members_sorted(pool, all);
}

static void drop_writer(struct archive **writer)
{
	archive_write_free(*writer);
}

static void drop_entry(struct archive_entry **entry)
{
	archive_entry_free(*entry);
}

static la_ssize_t collect(struct archive *writer, void *buffer, const void *data, size_t size)
{
	(void)writer;
	buffer_add(buffer, data, size);
	return (la_ssize_t)size;
}

static bool add_member(struct archive *writer, const char *prefix, const struct member *member,
		       size_t number, time_t time)
{
	AUTO_POOL struct pool pool = { 0 };
	AUTO(drop_entry) struct archive_entry *entry = archive_entry_new();
	size_t size = S_ISREG(member->mode) ? member->content.size : 0;

	if (!entry)
		abort();
	archive_entry_copy_pathname(entry, text_format(&pool, "%s%s", prefix, member->path));
	archive_entry_set_mode(entry, member->mode);
	archive_entry_set_size(entry, (la_int64_t)size);
	archive_entry_set_mtime(entry, time, 0);
	archive_entry_set_ino64(entry, (la_int64_t)number);
	archive_entry_set_nlink(entry, 1);
	archive_entry_copy_uname(entry, "root");
	archive_entry_copy_gname(entry, "root");
	if (S_ISLNK(member->mode))
		archive_entry_copy_symlink(entry, member->content.data);
	return archive_write_header(writer, entry) == ARCHIVE_OK &&
	       (!size ||
		archive_write_data(writer, member->content.data, size) == (la_ssize_t)size);
}

/* `ready` says whether the format and the filter were set. */
static bool write_members(struct pool *pool, struct archive *writer, bool ready, const char *prefix,
			  struct members members, time_t time, struct bytes *bundle,
			  struct error *err)
{
	/* In the pool, because a writer that failed still flushes when it is freed. */
	struct buffer *out = pool_alloc(pool, sizeof(*out));

	out->pool = pool;
	/* With no blocks there is no padding, which would be garbage after a compressed stream. */
	bool ok = ready && archive_write_set_bytes_per_block(writer, 0) == ARCHIVE_OK &&
		  archive_write_open(writer, out, NULL, collect, NULL) == ARCHIVE_OK;

	for (size_t i = 0; ok && i < members.count; i++)
		ok = add_member(writer, prefix, &members.items[i], i + 1, time);
	if (!ok || archive_write_close(writer) != ARCHIVE_OK)
		return fail(err, NULL, "libarchive cannot write an archive: %s",
			    archive_error_string(writer) ? archive_error_string(writer)
							 : "it gives no reason");
	*bundle = buffer_bytes(out);
	return true;
}

static struct archive *new_writer(void)
{
	struct archive *writer = archive_write_new();

	if (!writer)
		abort();
	return writer;
}

bool bundle_write(struct pool *pool, enum bundle_format format, const char *prefix,
		  struct members members, time_t time, struct bytes *bundle, struct error *err)
{
	/* GNU's tar format, because dpkg reads long names in no other. */
	static int (*const set_format[])(struct archive *) = {
		[BUNDLE_TAR] = archive_write_set_format_gnutar,
		[BUNDLE_CPIO] = archive_write_set_format_cpio_newc,
		[BUNDLE_AR] = archive_write_set_format_ar_bsd,
		[BUNDLE_ZIP] = archive_write_set_format_zip,
	};
	AUTO(drop_writer) struct archive *writer = new_writer();

	return write_members(pool, writer, set_format[format](writer) == ARCHIVE_OK, prefix,
			     members, time, bundle, err);
}

/* ARCHIVE_WARN would mean that libarchive lacks the compressor and runs a program in its place. */
static bool set_filter(struct archive *writer, enum compression compression)
{
	if (compression == COMPRESSION_XZ)
		return archive_write_add_filter_xz(writer) == ARCHIVE_OK;
	return archive_write_add_filter_gzip(writer) == ARCHIVE_OK &&
	       archive_write_set_options(writer, compression == COMPRESSION_GZIP_BEST
							 ? "!timestamp,compression-level=9"
							 : "!timestamp") == ARCHIVE_OK;
}

bool bundle_compress(struct pool *pool, enum compression compression, struct bytes plain,
		     struct bytes *compressed, struct error *err)
{
	AUTO(drop_writer) struct archive *writer = new_writer();
	struct member only = { "data", S_IFREG, plain };
	bool ready = archive_write_set_format_raw(writer) == ARCHIVE_OK &&
		     set_filter(writer, compression);

	return write_members(pool, writer, ready, "", (struct members){ &only, 1 }, 0, compressed,
			     err);
}

bool bundle_tarball(struct pool *pool, enum compression compression, const char *prefix,
		    struct members members, time_t time, struct bytes *tarball, struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct members all = { 0 }, below = members_with_parents(&scratch, members);
	struct bytes plain;

	if (*prefix)
		members_add_directory(&scratch, &all, "");
	FOR_EACH(member, below)
		LIST_ADD(&scratch, all, *member);
	return bundle_write(&scratch, BUNDLE_TAR, prefix, all, time, &plain, err) &&
	       bundle_compress(pool, compression, plain, tarball, err);
}
