/* From a request to the flags, with every directory that they name made. */
#pragma once

#include "lib/base/json.h"
#include "node/flags/forms.h"

/* A toolkit that the user named, with the backend's `toolkit_option`. */
struct named_toolkit {
	const struct backend *backend;
	const char *path;
};

struct flags_request {
	const struct form *form;
	struct names arch_lists; /* empty: this machine's GPUs */
	struct LIST_OF(struct named_toolkit) toolkits;
	const char *oneapi_root; /* or NULL */
	const char *prefix; /* for wrappers and the launcher; NULL: the user's cache */
};

struct flags {
	struct choices choices;
	struct launcher launcher; /* zero for a form that needs none */
	const char *text;
};

MUST_CHECK bool flags_make(struct pool *pool, const struct flags_request *request,
			   struct flags *flags, struct error *err);

/* A new reference. */
json_t *flags_json(const struct flags *flags);
