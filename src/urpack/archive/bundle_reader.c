#include "urpack/archive/bundle_reader.h"

#include <fnmatch.h>

#include "lib/base/text.h"
#include "urpack/archive/archive_input.h"
#include "urpack/archive/limits.h"

static bool damaged(struct archive *archive, struct error *err)
{
	return fail(err, "make it or copy it again", "it is damaged or cut short: %s",
		    archive_input_trouble(archive));
}

static const char *member_name(struct archive_entry *member)
{
	const char *name = archive_entry_pathname(member);

	if (!name)
		return "";
	return text_starts(name, "./") ? name + 2 : name;
}

static bool read_text(struct pool *pool, struct archive *archive, struct archive_entry *member,
		      const char **text, struct error *err)
{
	la_int64_t size = archive_entry_size(member);

	if (size > READER_TEXT_LIMIT)
		return fail(err, "make it again",
			    "its control file or provenance is larger than the limit of %d bytes",
			    READER_TEXT_LIMIT);

	char *content = pool_alloc(pool, (size_t)size + 1);

	*text = content;
	return archive_read_data(archive, content, (size_t)size) == size || damaged(archive, err);
}

bool bundle_find_text(struct pool *pool, struct bytes content, const char *pattern,
		      const char **text, struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct archive *archive = archive_input_new(&scratch);
	struct archive_entry *member;
	int status;

	*text = NULL;
	archive_read_support_format_tar(archive);
	archive_read_support_format_cpio(archive);
	archive_read_support_format_zip_seekable(archive);
	if (archive_read_open_memory(archive, content.data, content.size) != ARCHIVE_OK)
		return damaged(archive, err);
	while ((status = archive_input_next(archive, &member)) == ARCHIVE_OK) {
		la_int64_t size = archive_entry_size(member);

		if (size < 0 || size > READER_SIZE_LIMIT - archive_filter_bytes(archive, 0) ||
		    archive_file_count(archive) > READER_MEMBER_LIMIT)
			return fail(err, "check that it is the right file",
				    "it unpacks to more than the limit of %d bytes or %d files",
				    READER_SIZE_LIMIT, READER_MEMBER_LIMIT);
		if (!*text && archive_entry_filetype(member) == AE_IFREG &&
		    fnmatch(pattern, member_name(member), FNM_EXTMATCH) == 0 &&
		    !read_text(pool, archive, member, text, err))
			return false;
	}
	return status == ARCHIVE_EOF || damaged(archive, err);
}

bool bundle_split_deb(struct bytes deb, struct bytes *control, struct bytes *data,
		      struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct archive *archive = archive_input_new(&scratch);
	struct bytes format;
	const struct {
		const char *name;
		struct bytes *content;
	} parts[] = { { "debian-binary", &format },
		      { "control.tar", control },
		      { "data.tar", data } };

	archive_read_support_format_ar(archive);
	if (archive_read_open_memory(archive, deb.data, deb.size) != ARCHIVE_OK)
		return damaged(archive, err);
	if (archive_filter_code(archive, 0) != ARCHIVE_FILTER_NONE)
		return fail(err, "decompress it", "it is a compressed file, not a deb");
	for (size_t i = 0; i < COUNT(parts); i++) {
		struct archive_entry *member;

		if (archive_input_next(archive, &member) != ARCHIVE_OK ||
		    !text_starts(member_name(member), parts[i].name))
			return fail(err, "make it or copy it again",
				    "it is damaged or cut short: %s is missing", parts[i].name);

		size_t start = (size_t)archive_filter_bytes(archive, 0);
		size_t size = (size_t)archive_entry_size(member);

		if (start > deb.size || size > deb.size - start)
			return fail(err, "make it or copy it again", "it is cut short in %s",
				    parts[i].name);
		*parts[i].content = (struct bytes){ (const char *)deb.data + start, size };
	}
	return true;
}

const char *bundle_gunzip(struct pool *pool, struct bytes compressed)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct archive *archive = archive_input_new(&scratch);
	struct buffer out = { .pool = pool };
	struct archive_entry *member;
	char block[65536];
	la_ssize_t size;

	archive_read_support_format_raw(archive);
	if (archive_read_open_memory(archive, compressed.data, compressed.size) != ARCHIVE_OK ||
	    archive_input_next(archive, &member) != ARCHIVE_OK)
		return NULL;
	while ((size = archive_read_data(archive, block, sizeof(block))) > 0)
		buffer_add(&out, block, (size_t)size);
	return size == 0 ? buffer_text(&out) : NULL;
}
