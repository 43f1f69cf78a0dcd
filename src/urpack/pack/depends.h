/*
 * What a package asks of the distribution: the C and C++ runtimes. The driver, UMF and oneAPI are
 * left out on purpose, because each is as often installed without the package manager.
 */
#pragma once

#include "urpack/model/artifact.h"

struct dependencies {
	struct names needed;
	struct version_needs version_needs;
	struct floors floors;
};

struct dependencies depends_of_adapter(const struct artifact *artifact);

/* As rpmbuild would find them: "libc.so.6()(64bit)", "libc.so.6(GLIBC_2.17)(64bit)". */
struct names depends_for_rpm(struct pool *pool, struct dependencies libraries);

/* "libc6 (>= 2.17)" */
struct names depends_for_deb(struct pool *pool, struct dependencies libraries);
