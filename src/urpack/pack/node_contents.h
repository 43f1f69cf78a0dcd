/* The files of oneapi-ur: in its own packages, and in an adapter's tree. */
#pragma once

#include "urpack/pack/contents.h"
#include "urpack/pack/depends.h"

#define NODE_LIBRARY_LICENCE "src/urpack/pack/templates/jansson-licence"

/* The one that was compiled with this urpack. It needs no newer a system than urpack does. */
const struct node_program *node_program_carried(struct pool *pool);

/* Whether the adapter's options have a program, and one for the adapter's processor. */
bool node_program_suits(const struct package *adapter);

/* bin/, lib/oneapi-ur/ and share/ of a tar or an installer. */
void node_program_add_to_tree(struct pool *pool, const struct node_program *program,
			      struct members *members);

/* Its own licence, then its library's. */
const char *node_licence_text(struct pool *pool);

MUST_CHECK bool node_program_dependencies(struct pool *pool, const struct node_program *program,
					  struct dependencies *libraries, struct error *err);

MUST_CHECK bool contents_of_node_program(struct pool *pool, const struct package *package,
					 enum library_mode mode, struct contents *contents,
					 struct dependencies *libraries, struct error *err);
