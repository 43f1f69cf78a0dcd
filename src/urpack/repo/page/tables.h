/* The rows of the page's plain tables, as HTML in the pool. page.html has their headings. */
#pragma once

#include "urpack/repo/page/routes.h"

struct page {
	struct pool *pool;
	const struct indexes *indexes;
	const struct manifest *manifest;
	struct routes routes;
	struct names releases; /* newest first */
};

/* Each release and backend: where its adapter runs, or that the site has none. */
const char *table_of_adapters(const struct page *page);

/* Both take what steps_describe() made. */
const char *table_of_routes(struct pool *pool, const json_t *routes);
const char *table_of_steps(struct pool *pool, const json_t *steps);

/* Each file that is served, newest first. */
const char *table_of_files(const struct page *page);

/* The manifest's pin of each release that is offered, and how far it was checked. */
const char *table_of_sources(const struct page *page);
