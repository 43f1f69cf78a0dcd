/* Reading an .rpm file in memory, and putting a signature into it. */
#pragma once

#include "urpack/archive/rpm_frame.h"

struct rpm_parts {
	struct rpm_frame frame;
	const char *name;
	const char *version; /* with epoch and release */
	const char *arch; /* "src" for a source package */
	bool may_have_provenance;
};

/* Fails unless header and payload match their SHA-256 digests, so no damage gets signed. */
MUST_CHECK bool rpm_parts_open(struct pool *pool, struct bytes content, struct rpm_parts *rpm,
			       struct error *err);

/* The whole file, with this OpenPGP packet in place of any signature that it had. */
MUST_CHECK bool rpm_parts_with_signature(struct pool *pool, const struct rpm_parts *rpm,
					 struct bytes packet, bool is_rsa, struct bytes *content,
					 struct error *err);
