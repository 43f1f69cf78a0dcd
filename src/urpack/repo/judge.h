/* What a run would do to a site's clients, worked out before anything is written. */
#pragma once

#include "urpack/repo/index/indexes.h"

/* After it, some clients could no longer verify the site, reach it or upgrade. */
struct harm {
	const char *cause;
	const char *remedy;
};

/* Start from { .pool = pool }. */
struct client_verdict {
	struct pool *pool;
	struct LIST_OF(struct harm) harms;
	struct names effects; /* what else the publisher should know, each a sentence */
};

/* The address and the signing key, which matter to a mirror's clients too. */
MUST_CHECK bool judge_trust(struct client_verdict *verdict, const struct listing *before,
			    const struct listing *after, struct error *err);

/* That, and all else that a publish can change. */
MUST_CHECK bool judge_publish(struct client_verdict *verdict, const struct listing *before,
			      const struct indexes *after, struct error *err);

/* Fails if there is any harm, naming each with its remedy. */
MUST_CHECK bool judge_refuse_harm(const struct client_verdict *verdict, struct error *err);
