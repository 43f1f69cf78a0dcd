/* A partial, sparse fetch: one commit's trees, and the files of the directories that we build. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/release.h"

/* Checks out the release's commit, or its tag where it has none, into the empty `directory`. */
MUST_CHECK bool git_checkout(struct pool *pool, const struct release *release,
			     const char *directory, const char **commit, struct error *err);

/* What `git ls-remote --tags` prints for the server. The empty `directory` is for git's own use. */
MUST_CHECK bool git_list_tags(struct pool *pool, const char *url, const char *directory,
			      const char **listing, struct error *err);
