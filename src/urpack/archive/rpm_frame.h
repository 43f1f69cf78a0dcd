/* The layout of an .rpm file, for both the writer and the reader. */
#pragma once

#include <rpm/header.h>

#include "lib/base/error.h"
#include "lib/base/pool.h"

/* By number, as their names are missing from some of librpm 4.14 to 6, or differ. */
enum {
	RPM_TAG_OPENPGP = 278,
	RPM_TAG_PAYLOAD_DIGEST = 5092,
	RPM_TAG_PAYLOAD_DIGEST_ALGORITHM = 5093
};

struct rpm_frame {
	struct bytes lead;
	struct bytes signatures;
	struct bytes header; /* what a signature is made of; it holds the payload's digest */
	struct bytes payload;
};

/* The parts point into `content`. */
MUST_CHECK bool rpm_frame_split(struct bytes content, struct rpm_frame *frame, struct error *err);
struct bytes rpm_frame_join(struct pool *pool, const struct rpm_frame *frame);

/* `title` is NAME-VERSION-RELEASE. */
struct bytes rpm_frame_lead(struct pool *pool, const char *title, bool is_source);

/* Takes over the reference, which the pool frees. NULL passes through. */
Header rpm_header_keep(struct pool *pool, Header header);

/* Loads a part that rpm_frame_split() gave. NULL when librpm refuses it. */
Header rpm_header_import(struct pool *pool, struct bytes stored);

/* The header as a file holds it, sealed in a region with that tag. False when librpm refuses. */
MUST_CHECK bool rpm_header_export(struct pool *pool, Header header, rpmTagVal region,
				  struct bytes *stored);
