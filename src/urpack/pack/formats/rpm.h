/* Binary rpms, laid out as rpmbuild lays them out. */
#pragma once

#include "lib/archive/rpm_file.h"
#include "urpack/pack/formats/format.h"

/* An rpm with the name, texts and changelog of the package, and no files yet. */
struct rpm_file rpm_of_package(struct pool *pool, const struct package *package);

format_writer rpm_write, rpm_write_debug, rpm_write_node;
