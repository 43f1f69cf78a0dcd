/* What the page says of an adapter, a release or a key, wherever it says it. */
#pragma once

#include "urpack/repo/page/html.h"
#include "urpack/repo/page/page_routes.h"

const struct backend *facts_backend(struct html *html, const char *name);

/* The backends that some route offers, in the order of their table. */
struct names facts_backends(struct html *html, struct routes routes);

/* Those that the manifest knows or some route offers, newest first. */
struct names facts_releases(struct html *html, struct routes routes);

/* Markup: what the adapter needs, and which of the route's distributions have that. */
const char *facts_of_adapter(struct html *html, const struct route *route,
			     const struct entry *adapter);

/* Markup: the fingerprints of a signed site's keys. */
const char *facts_of_keys(struct html *html);
