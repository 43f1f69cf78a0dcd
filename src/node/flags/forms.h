/* The forms in which the flags are handed over: `flags --format`. */
#pragma once

#include "lib/base/template.h"
#include "node/flags/launcher.h"

struct form {
	const char *name;
	const char *asset; /* its template, which names a launcher; NULL for the bare flags */
	template_escaper *escape;
	bool shared; /* it is for all the users of a cluster */
};

/* NULL gives the default. Blind to case. */
MUST_CHECK bool form_find(const char *name, const struct form **form, struct error *err);

/* What to print. `launcher` is read only by a form that has a template. */
MUST_CHECK bool form_fill(struct pool *pool, const struct form *form, struct choices choices,
			  const struct launcher *launcher, const char **text, struct error *err);
