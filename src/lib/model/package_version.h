/*
 * An adapter package's full version, such as 2025.3.urpack0.3.0-1.el8: the oneAPI release, the
 * urpack that built it, and the build number. So a newer urpack always gives an upgrade. Packages
 * of urpack 0.2.0 and before have no middle part, as in 2025.3-1.
 */
#pragma once

#include "lib/model/version.h"

#define PACKAGE_VERSION_SUFFIX ".urpack" URPACK_VERSION

/* Orders two full versions of one package, as rpm and dpkg do. */
int package_version_compare(const char *one, const char *other);
