/* The commands that install an adapter: a section for each route. */
#pragma once

#include "urpack/repo/page/html.h"
#include "urpack/repo/page/page_routes.h"

const char *page_steps(struct html *html, struct routes routes);
