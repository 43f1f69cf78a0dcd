# shellcheck shell=sh
# What the adapter needs from other parts of oneAPI.

# Empty for an adapter that does without.
UMF_SONAME=@UMF_SONAME@
UMF_LIBDIR=@UMF_LIBDIR@
ANY_UMF_LIBDIR=@ANY_UMF_LIBDIR@
ANY_TCM_LIBDIR=@ANY_TCM_LIBDIR@

# Prints the first directory of LD_LIBRARY_PATH that has a library.
on_library_path() {
	entries=${LD_LIBRARY_PATH-}:
	while [ -n "$entries" ]; do
		entry=${entries%%:*} entries=${entries#*:}
		case $entry in /*) ;; *) continue ;; esac
		if [ -f "$entry/$1" ]; then
			printf '%s\n' "${entry%/}"
			return
		fi
	done
	return 1
}

# in_runtime LIBRARY LIBDIR PATHS: prints the libdir if it has the library, else the last of the
# paths below $tree that has.
in_runtime() {
	holder=''
	for path in $3; do
		if resolve "$tree" "$path/$1"; then holder=$tree/$path; fi
	done
	if resolve "$2" "$1"; then holder=$2; fi
	[ -n "$holder" ] && printf '%s\n' "$holder"
}

umf_directory() {
	in_runtime "$UMF_SONAME" "$1" "$(each_version "$ANY_UMF_LIBDIR") $UMF_LIBDIR"
}

hwloc_directory() {
	in_runtime libhwloc.so.15 "$1" "$(each_version "$ANY_TCM_LIBDIR")"
}

# Whether the dynamic linker finds a library with no help from oneAPI.
is_on_machine() {
	if [ -z "$SYSTEM" ] && [ -n "$(on_library_path "$1")" ]; then
		return 0
	fi
	for candidate in "$SYSTEM"/usr/lib*/"$1" "$SYSTEM"/usr/lib/*-linux-gnu/"$1"; do
		! exists "$candidate" || return 0
	done
	resolve "$SYSTEM" /etc/ld.so.cache && grep -qaF "/$1" "$resolved"
}

# Says when the adapter in $libdir cannot load. A SYCL runtime comes with its UMF, so there that is
# a failure. A loader that stands alone may be given one when its programs start.
check_umf() {
	if [ -z "$UMF_SONAME" ] || [ -n "$(umf_directory "$libdir")" ]; then
		return 0
	fi
	! is_on_machine "$UMF_SONAME" || return 0
	complain "the adapter in $libdir cannot load: $UMF_SONAME is missing;" \
		"install the UMF of oneAPI $RELEASE there"
	set -- libsycl.so.*
	! exists "$1"
}
