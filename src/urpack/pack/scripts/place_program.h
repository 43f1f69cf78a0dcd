/* Copies of the placement program (src/node/place), each with the profile of one package in it. */
#pragma once

#include "urpack/pack/depends.h"
#include "urpack/pack/package.h"

/* Of the program's own sources, so it does not depend on the compiler. */
const char *place_program_checksum(void);

/* The package's command. */
MUST_CHECK bool place_program_for_package(struct pool *pool, const struct package *package,
					  struct bytes *program, struct error *err);

/* That of a tar or an installer, whose tree has these files besides the adapter. */
MUST_CHECK bool place_program_for_tree(struct pool *pool, const struct package *package,
				       struct names files, struct bytes *program,
				       struct error *err);

/* What a package needs of the system: for its adapter, and for its command if it has one. */
struct dependencies place_program_dependencies(struct pool *pool, const struct package *package);
