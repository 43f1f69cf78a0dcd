/* The file format that binary and source rpms share: lead, signature, header and payload. */
#pragma once

#include <stdint.h>

#include <rpm/header.h>

#include "urpack/archive/bundle.h"

struct rpm_relation {
	const char *name;
	uint32_t flags; /* RPMSENSE_* */
	const char *version; /* "" for any */
};

struct rpm_relations LIST_OF(struct rpm_relation);

struct rpm_file {
	struct pool *pool;
	Header header;
	bool refused; /* librpm did not take one of the tags */
	bool is_source;
	const char *name;
	const char *version;
	const char *release;
	const char *arch;
	const char *summary;
	const char *description;
	const char *vendor;
	const char *packager;
	const char *licence;
	const char *url; /* or NULL */
	time_t time;
	enum compression compression;
	struct members members;
	struct rpm_relations requirements; /* rpmlib()'s are added */
	struct rpm_relations provisions; /* its own name is added */
};

/* With an empty header, which the pool frees. */
struct rpm_file rpm_file_begin(struct pool *pool);

void rpm_put_text(struct rpm_file *file, rpmTagVal tag, const char *text);

/* Each appends one element to an array. */
void rpm_add_text(struct rpm_file *file, rpmTagVal tag, const char *text);
void rpm_add_number(struct rpm_file *file, rpmTagVal tag, uint32_t number);

MUST_CHECK bool rpm_file_finish(struct rpm_file *file, struct bytes *bytes, struct error *err);
