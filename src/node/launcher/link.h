/* A link. Finished objects need nothing of it, but others need a device link across files. */
#pragma once

#include "node/launcher/inputs.h"
#include "node/launcher/site_flags.h"

/* What the link's inputs hold. */
struct link_survey {
	struct input_files files;
	bool has_units;
	bool has_bundles; /* as icpx leaves them, where the launcher did not compile */
	bool has_linked_images;
	struct names unfinished; /* ids, sorted, less those that are replaced */
	struct names replaced; /* ids, sorted */
};

struct link_survey link_survey(struct pool *pool, const struct invocation *invocation);

/* Whether the link has -fsycl or should get it. libtool, for one, takes it off its links. */
bool link_needs_sycl(const struct invocation *invocation, const struct link_survey *survey);

/* *status is the compiler's. */
MUST_CHECK bool link_run(struct pool *pool, const struct settings *settings,
			 const struct invocation *invocation, const struct link_survey *survey,
			 int *status, struct error *err);
