/* The form, and the answer to each choice that it allows. */
#pragma once

#include "urpack/repo/page/html.h"
#include "urpack/repo/page/page_routes.h"

const char *page_picker(struct html *html, struct routes routes);

/* What a reader can do for whom the site has nothing. */
const char *page_way_out(struct html *html);
