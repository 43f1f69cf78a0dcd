/* What audit and pack share: a library that was built elsewhere, read once and audited. */
#pragma once

#include "urpack/audit/audit.h"
#include "urpack/cli/selection_options.h"

/* --cuda, whose stubs the library is checked against. */
extern const struct option_spec library_options[];

struct audited_library {
	struct manifest manifest;
	struct findings findings;
	struct artifact artifact;
};

MUST_CHECK bool library_audit(struct pool *pool, const struct arguments *args, const char *path,
			      struct audited_library *audited, struct error *err);
