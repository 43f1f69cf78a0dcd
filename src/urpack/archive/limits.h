/* Limits on reading an untrusted package. */
#pragma once

enum {
	READER_SIZE_LIMIT = 1 << 30, /* of a file, and of what it unpacks to */
	READER_MEMBER_LIMIT = 100000,
	READER_HEADER_LIMIT = 16 << 20, /* of an rpm header */
	READER_TEXT_LIMIT = 1 << 20 /* of a control file and of a provenance record */
};
