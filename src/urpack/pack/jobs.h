/* Which rows of the format table are made of which package. Results live in the pool. */
#pragma once

#include "urpack/pack/output_request.h"

/* One format of one package, on its way. */
struct format_job {
	const struct package *package;
	struct format format;
	struct names names;
	bool unchanged;
	struct bytes contents[FORMAT_MOST_FILES];
};

struct format_jobs LIST_OF(struct format_job);

MUST_CHECK bool jobs_add_adapter(struct pool *pool, const struct output *output,
				 const struct package *package, bool debug_symbols,
				 struct format_jobs *jobs, struct error *err);

/* The packages of oneapi-ur that go with the adapter, unless `earlier` has them. */
MUST_CHECK bool jobs_add_node(struct pool *pool, const struct output *output,
			      const struct package *adapter, struct output_files earlier,
			      struct format_jobs *jobs, struct error *err);

/* The same for a dry run, which knows only the adapter's identity. They cannot be written. */
MUST_CHECK bool jobs_add_node_patterns(struct pool *pool, const struct output *output,
				       const struct package *adapter, struct output_files earlier,
				       struct format_jobs *jobs, struct error *err);
