/* The flags command: from a request to its output, with every directory that this names made. */
#pragma once

#include "lib/base/json.h"
#include "lib/base/template.h"
#include "node/flags/launcher.h"

/* A value of --format. */
struct flags_format {
	const char *name;
	const char *asset; /* its template, which names a launcher; NULL for the bare flags */
	template_escaper *escape;
	bool is_module; /* so it is for all the users of a cluster */
	const char *failure; /* what stands in for the output, so that whatever uses that fails */
};

/* A toolkit that the user named, with the backend's `toolkit_option`. */
struct named_toolkit {
	const struct backend *backend;
	const char *path;
};

struct flags_request {
	const struct flags_format *format;
	struct names arch_lists; /* empty: this machine's GPUs */
	struct LIST_OF(struct named_toolkit) toolkits;
	const char *oneapi_root; /* or NULL */
	const char *adapter; /* a prefix that the installer made; or NULL */
	const char *prefix; /* for wrappers and the launcher; NULL: with the user's data */
};

struct flags {
	struct choices choices;
	struct launcher launcher; /* zero for a format that needs none */
	const char *adapter_directory; /* for a module whose adapter is not in oneAPI; else NULL */
};

/* NULL gives the default. Case is ignored. */
MUST_CHECK bool flags_find_format(const char *name, const struct flags_format **format,
				  struct error *err);

MUST_CHECK bool flags_make(struct pool *pool, const struct flags_request *request,
			   struct flags *flags, struct error *err);

MUST_CHECK bool flags_text(struct pool *pool, const struct flags_format *format,
			   const struct flags *flags, const char **text, struct error *err);

/* A new reference. `text` is from flags_text(). */
json_t *flags_json(const struct flags *flags, const char *text);
