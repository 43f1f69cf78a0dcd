/* What an audit is given, and what its parts share. */
#pragma once

#include "lib/host/elf.h"
#include "lib/model/artifact.h"
#include "lib/model/finding.h"
#include "lib/oneapi/search.h"

struct audit_request {
	struct item item;
	const char *name; /* the library's path, for its file name and for messages */
	struct bytes library;
	const struct oneapi *oneapi; /* the release's installed runtime, or NULL */
	const char *umf_library; /* NULL: the runtime's, if there is one */
	struct names driver_stubs; /* the libraries that must have every driver symbol */
	const char *cuda_version; /* of the headers it was built with; NULL when unknown */
};

/* One audit under way. */
struct audit {
	struct pool *pool;
	const struct audit_request *request;
	struct elf_facts elf;
	struct findings *findings;
};

#define AUDIT_FAILURE(audit, ...)                                                                  \
	findings_add((audit)->pool, (audit)->findings, SEVERITY_FAILURE, __VA_ARGS__)
#define AUDIT_WARNING(audit, ...)                                                                  \
	findings_add((audit)->pool, (audit)->findings, SEVERITY_WARNING, __VA_ARGS__)
