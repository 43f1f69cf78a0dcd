/* One try at one address, and what to make of its end. download.c decides what to try next. */
#pragma once

#include <time.h>

#include "lib/base/error.h"
#include "lib/base/names.h"

#define DOWNLOAD_SIZE_LIMIT (2LL << 30)

struct download {
	struct names urls; /* the address, then its mirrors */
	const char *sha256; /* what it must have; NULL accepts any */
	const char *path; /* in a private directory: after a failure it may hold a part */
	const char *remedy; /* how to do without the network */
};

enum transfer_outcome {
	TRANSFER_DONE,
	TRANSFER_TRY_AGAIN,
	TRANSFER_TRY_ELSEWHERE, /* this address will not get better */
	TRANSFER_STOP, /* the file cannot be written: see write_errno */
};

/* One request, with the redirects that it leads to. */
struct transfer {
	struct pool *pool;
	const char *url;
	int fd;
	int write_errno;
	struct digest *digest;
	const char *sha256;
	long long size;
	bool too_large;
	bool web_page;
	long retry_after;
	time_t shown_at; /* of the progress line; 0 while there is none */
};

/* The caller sets `pool` and `url`. Unless it is done, *cause says why not. */
enum transfer_outcome transfer_run(const struct download *download, struct transfer *transfer,
				   long patience, const char **cause);
