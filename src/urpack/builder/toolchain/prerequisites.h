/* The programs that a build runs, and one message for all that this machine lacks. */
#pragma once

#include "urpack/builder/plan.h"
#include "urpack/builder/toolchain/host_compiler.h"

struct tools {
	const char *cmake;
	const char *cmake_version;
	const char *ninja; /* NULL: make */
	const char *python;
	struct compilers compilers;
	const char *portable_prefix; /* of the conda compiler, or NULL */
};

/* The compilers are the host's, if any plan wants those; tools_use_conda() replaces them. */
MUST_CHECK bool prerequisites_check(struct pool *pool, const struct build_options *options,
				    struct plans plans, struct tools *tools, struct error *err);

MUST_CHECK bool tools_use_conda(struct pool *pool, const char *prefix, struct tools *tools,
				struct error *err);
