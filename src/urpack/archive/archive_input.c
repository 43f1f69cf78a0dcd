#include "urpack/archive/archive_input.h"

#include <stdlib.h>

#include "lib/base/text.h"

static void drop_archive(void *archive)
{
	archive_read_free(archive);
}

struct archive *archive_input_new(struct pool *pool)
{
	struct archive *archive = archive_read_new();

	if (!archive)
		abort();
	pool_defer(pool, drop_archive, archive);
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_bzip2(archive);
#if ARCHIVE_VERSION_NUMBER >= 3003003
	archive_read_support_filter_zstd(archive);
#endif
	return archive;
}

int archive_input_next(struct archive *archive, struct archive_entry **entry)
{
	int status = archive_read_next_header(archive, entry);

	/* A name outside ASCII gives a warning in the C locale, but its bytes are still there. */
	return status == ARCHIVE_WARN ? ARCHIVE_OK : status;
}

const char *archive_input_trouble(struct archive *archive)
{
	const char *cause = archive_error_string(archive);

	return cause && text_is_line(cause) ? cause : "unreadable archive";
}
