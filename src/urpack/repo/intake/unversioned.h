/*
 * The unversioned packages, such as oneapi-ur-cuda. Each channel has its own, which requires the
 * channel's adapters of one backend. It gets a new version when that set changes, and only then.
 */
#pragma once

#include "urpack/repo/site.h"

/* Adds those that are due, and withdraws those that could no longer be installed. */
MUST_CHECK bool unversioned_update(struct pool *pool, struct site *site,
				   const struct signer *signer,
				   const struct package_settings *settings, struct error *err);
