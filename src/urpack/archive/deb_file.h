/* The file format of a binary deb: an ar archive of its control files and its data. */
#pragma once

#include "urpack/archive/bundle.h"

MUST_CHECK bool deb_file_write(struct pool *pool, struct members control, struct members data,
			       enum compression compression, time_t time, struct bytes *deb,
			       struct error *err);
