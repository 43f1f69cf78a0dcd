/* The page's list of files, which is plain HTML so that it serves with no script too. */
#pragma once

#include "urpack/repo/page/routes.h"

/* A table row for each file that is served, newest first. It lives in the indexes' pool. */
const char *files_table(const struct indexes *indexes, struct routes routes);
