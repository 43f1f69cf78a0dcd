/* Decides whether a library may be packaged as an item's adapter. */
#pragma once

#include "lib/host/elf.h"
#include "lib/model/finding.h"
#include "lib/oneapi/interface.h"
#include "lib/oneapi/search.h"
#include "urpack/model/artifact.h"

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

/* In interface_check.c: whether it fits the loader. Fills in the artifact's tables and guard. */
void audit_interface(struct audit *audit, struct artifact *artifact);

/* In unguarded.c: the slots that a library with no guard fills, and why they misfit; else NULL. */
struct measurement unguarded_measure(const struct audit *audit, struct names tables);
const char *unguarded_misfit(const struct audit *audit, struct slot_maps filled,
			     struct slot_maps loader);

/* False only for a file that is no ELF library. The artifact is valid unless a finding fails. */
MUST_CHECK bool audit_library(struct pool *pool, const struct audit_request *request,
			      struct findings *findings, struct artifact *artifact,
			      struct error *err);

/* Prints the warnings to stderr, and turns the failures into an error. */
MUST_CHECK bool audit_enforce(const char *name, struct findings findings, struct error *err);
