/* The rows of the page's tables. */
#pragma once

#include "urpack/repo/page/html.h"
#include "urpack/repo/page/page_routes.h"

/* Each file that is served, newest first. */
const char *page_file_rows(struct html *html);

/* Each release and backend: where its adapter runs, or that the site has none. */
const char *page_adapter_rows(struct html *html, struct routes routes);

/* The manifest's pin of each release that is offered, and how far it was checked. */
const char *page_source_rows(struct html *html, struct routes routes);
