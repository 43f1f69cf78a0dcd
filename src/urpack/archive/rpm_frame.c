#include "urpack/archive/rpm_frame.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "urpack/archive/limits.h"

enum {
	LEAD_SIZE = 96,
	INDEX_ENTRY_SIZE = 16
};

static const unsigned char lead_magic[] = { 0xed, 0xab, 0xee, 0xdb };
static const unsigned char header_magic[] = { 0x8e, 0xad, 0xe8, 0x01, 0, 0, 0, 0 };

static bool take(struct bytes *rest, size_t size, struct bytes *part)
{
	if (size > rest->size)
		return false;
	*part = (struct bytes){ rest->data, size };
	*rest = (struct bytes){ (const char *)rest->data + size, rest->size - size };
	return true;
}

static bool take_header(struct bytes *rest, struct bytes *header)
{
	struct {
		unsigned char magic[sizeof(header_magic)];
		uint32_t entries, data_size;
	} start;

	if (rest->size < sizeof(start))
		return false;
	memcpy(&start, rest->data, sizeof(start));

	uint64_t size = sizeof(start) + (uint64_t)ntohl(start.entries) * INDEX_ENTRY_SIZE +
			ntohl(start.data_size);

	return memcmp(start.magic, header_magic, sizeof(header_magic)) == 0 &&
	       size <= READER_HEADER_LIMIT && take(rest, (size_t)size, header);
}

static size_t padding_after(size_t signatures_size)
{
	return -signatures_size % 8;
}

bool rpm_frame_split(struct bytes content, struct rpm_frame *frame, struct error *err)
{
	struct bytes padding;

	if (!take(&content, LEAD_SIZE, &frame->lead) ||
	    memcmp(frame->lead.data, lead_magic, sizeof(lead_magic)) != 0)
		return fail(err, "make it or copy it again", "it is not an rpm");
	if (!take_header(&content, &frame->signatures) ||
	    !take(&content, padding_after(frame->signatures.size), &padding) ||
	    !take_header(&content, &frame->header))
		return fail(err, "make it or copy it again",
			    "a header is damaged, cut short, or larger than the limit of %d bytes",
			    READER_HEADER_LIMIT);
	frame->payload = content;
	return true;
}

struct bytes rpm_frame_join(struct pool *pool, const struct rpm_frame *frame)
{
	static const char padding[8];
	struct buffer out = { .pool = pool };

	buffer_add(&out, frame->lead.data, frame->lead.size);
	buffer_add(&out, frame->signatures.data, frame->signatures.size);
	buffer_add(&out, padding, padding_after(frame->signatures.size));
	buffer_add(&out, frame->header.data, frame->header.size);
	buffer_add(&out, frame->payload.data, frame->payload.size);
	return buffer_bytes(&out);
}

/* rpm reads only the magic and the type; file(1) shows the rest. */
struct bytes rpm_frame_lead(struct pool *pool, const char *title, bool is_source)
{
	enum {
		MAJOR_VERSION = 4,
		TYPE = 7,
		TITLE = 10,
		TITLE_SIZE = 66,
		SYSTEM = 77,
		SIGNATURE_TYPE = 79
	};
	unsigned char *lead = pool_alloc(pool, LEAD_SIZE);

	memcpy(lead, lead_magic, sizeof(lead_magic));
	lead[MAJOR_VERSION] = 3;
	lead[TYPE] = is_source;
	snprintf((char *)lead + TITLE, TITLE_SIZE, "%s", title);
	lead[SYSTEM] = 1;
	lead[SIGNATURE_TYPE] = 5;
	return (struct bytes){ lead, LEAD_SIZE };
}

static void drop_header(void *header)
{
	headerFree(header);
}

Header rpm_header_keep(struct pool *pool, Header header)
{
	pool_defer(pool, drop_header, header);
	return header;
}

Header rpm_header_import(struct pool *pool, struct bytes stored)
{
	char *blob = (char *)stored.data + sizeof(header_magic);
	unsigned size = (unsigned)(stored.size - sizeof(header_magic));

	return rpm_header_keep(pool, headerImport(blob, size, HEADERIMPORT_COPY));
}

/* Without the region, rpm -K passes but the installed entry is damaged. */
bool rpm_header_export(struct pool *pool, Header header, rpmTagVal region, struct bytes *stored)
{
	struct buffer out = { .pool = pool };
	/* headerReload() uses up one reference, and the caller's must last. */
	Header sealed = rpm_header_keep(pool, headerReload(headerLink(header), region));
	unsigned size = 0;
	void *blob = sealed ? headerExport(sealed, &size) : NULL;

	if (!blob)
		return false;
	buffer_add(&out, header_magic, sizeof(header_magic));
	buffer_add(&out, blob, size);
	free(blob);
	*stored = buffer_bytes(&out);
	return true;
}
