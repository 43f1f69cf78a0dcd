/* The writers of rpm, deb and wheel files and of source packages, and what they share. */
#pragma once

#include "urpack/archive/rpm_file.h"
#include "urpack/pack/formats/format.h"

/* Laid out as rpmbuild and dpkg-deb lay them out. */
format_writer rpm_write, rpm_write_debug, rpm_write_node;
format_writer deb_write, deb_write_debug, deb_write_node;

/* rpmbuild --rebuild and dpkg-buildpackage turn these into the same package, with no network. */
format_writer srpm_write, dsc_write;

/* A Python wheel, which pip unpacks beside the libsycl of Intel's intel-sycl-rt. */
format_writer whl_write;

/* Without ".whl". The platform is a pattern where the package has no artifact, as in a dry run. */
const char *whl_name(struct pool *pool, const struct package *package);

/* An rpm with the name, texts and changelog of the package, and no files yet. */
struct rpm_file rpm_of_package(struct pool *pool, const struct package *package);

/* The copyright file of a deb and of a Debian source package. */
MUST_CHECK bool debian_copyright(struct pool *pool, const struct package *package,
				 const char **copyright, struct error *err);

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
