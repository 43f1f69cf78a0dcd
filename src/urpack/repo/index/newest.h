/* Which of a site's files a client would choose. */
#pragma once

#include "lib/model/entry.h"

/*
 * Of each adapter package its highest version, or without versions the last in the list. Of builds
 * for several distributions, the one that runs on the most.
 */
struct entries entries_newest_adapters(struct pool *pool, struct entries entries);
