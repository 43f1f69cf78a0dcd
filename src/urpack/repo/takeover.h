/* Sites that an earlier urpack published. */
#pragma once

#include "urpack/repo/site.h"

/* Fills in what the listing's format did not record, from the files that clients were given. */
MUST_CHECK bool takeover_recall(struct pool *pool, struct site *site, struct error *err);

/* After site_gather(): gives served rpms the file names that they would get today. */
MUST_CHECK bool takeover_rename(struct pool *pool, struct site *site, struct error *err);
