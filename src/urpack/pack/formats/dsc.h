/* A Debian source package that dpkg-buildpackage turns into the same package, with no network. */
#pragma once

#include "urpack/pack/formats/format.h"

/*
 * An archive keeps one .orig for a version for good, and the source may change with each release.
 * So after release 1 the .orig is a note that never changes, and the source is a component that is
 * named after the release. The .dsc comes last, so that it never names a file that is not there
 * yet.
 */
#define DSC_END "@NAME@_@VERSION@-@RELEASE@.debian.tar.xz", "@NAME@_@VERSION@-@RELEASE@.dsc"
#define DSC_FIRST_NAMES "@NAME@_@VERSION@.orig.tar.gz", DSC_END
#define DSC_LATER_NAMES                                                                            \
	"@NAME@_@VERSION@.orig.tar.xz", "@NAME@_@VERSION@.orig-r@RELEASE_WORD@.tar.gz", DSC_END

bool dsc_is_first(const struct package_identity *id);
bool dsc_is_later(const struct package_identity *id);

format_writer dsc_write;
