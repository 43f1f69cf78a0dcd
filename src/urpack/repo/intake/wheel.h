/* Reads a wheel as pip does, so that a site serves the wheels that pip installs and no others. */
#pragma once

#include "urpack/model/entry.h"

/* A pattern for bundle_find_text(): the wheel's own .dist-info, and not one that it vendors. */
#define WHEEL_INFO "+([!/]).dist-info/"

/* Sets the entry's name, version, arch and python. It has its path already. */
MUST_CHECK bool wheel_read(struct pool *pool, struct bytes content, struct entry *entry,
			   struct error *err);

/* pip goes by the tag, which also covers oneapi-ur and so can ask for more than the adapter. */
void wheel_raise_glibc_to_tag(struct pool *pool, struct entry *entry);
