/* Decides whether a library may be packaged as an item's adapter. */
#pragma once

#include "urpack/audit/request.h"

/* False only for a file that is no ELF library. The artifact holds unless a finding is a failure.
 */
MUST_CHECK bool audit_library(struct pool *pool, const struct audit_request *request,
			      struct findings *findings, struct artifact *artifact,
			      struct error *err);

/* Prints the warnings to stderr, and turns the failures into an error. */
MUST_CHECK bool audit_enforce(const char *name, struct findings findings, struct error *err);
