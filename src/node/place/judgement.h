/* Whether a libdir's runtime takes the adapter. Its files are only read, and never loaded. */
#pragma once

#include "node/place/libdir.h"

/* The strings live in the libdir's pool, and each may be NULL. */
struct judgement {
	bool has_runtime;
	bool fits;
	const char *release;
	const char *misfit; /* why it does not fit */
	const char *warning; /* about one that fits */
};

struct judgement judgement_of(const struct libdir *libdir);

/* Whether it fits. If not, this says why the libdir is skipped. */
bool judgement_accepts(const struct libdir *libdir, const struct judgement *judgement);

void judgement_report_warning(const struct libdir *libdir, const struct judgement *judgement);

/* Whether the runtime is known to be of another release than the adapter. */
bool judgement_is_other_release(const struct libdir *libdir, const struct judgement *judgement);
