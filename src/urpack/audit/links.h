/* The part of the audit that looks at what the library links: UMF, the driver and the rest. */
#pragma once

#include "urpack/audit/request.h"

/* The UMF that it links, or NULL. */
const char *audit_umf_soname(const struct audit *audit);

MUST_CHECK bool audit_links(struct audit *audit, struct error *err);
