/* Makes the directory whose bin/icpx is a launcher (node/launcher). */
#pragma once

#include "lib/oneapi/search.h"
#include "node/flags/choice.h"

struct launcher {
	const char *program; /* DIRECTORY/bin/icpx */
	const char *compiler; /* what it starts */
	const char *config; /* what -fsycl stands for where the compiler is started directly */
	const char *cmake_directory; /* of the package IntelSYCL, which the compiler may lack */
	const char *link_directory; /* holds a libsycl.so for linkers other than icpx */
	const char *stub_directory; /* holds the driver's stub alone; NULL when there is none */
	struct names library_path; /* what the programs that it makes need to start */
};

/*
 * `oneapi` has a compiler, and the choices have been through choice_wrap(). `oneapi_ur`, unless it
 * is NULL, is linked into the launcher's bin.
 */
MUST_CHECK bool launcher_make(struct pool *pool, const struct oneapi *oneapi,
			      struct choices choices, const char *oneapi_ur, const char *parent,
			      struct launcher *launcher, struct error *err);
