# shellcheck shell=sh
# Whether a libdir's runtime takes the adapter, by its release, table names and processor, and
# whether the adapter's libraries are there. The adapter's guard checks the rest when it is opened.

ELF_MACHINE=@ELF_MACHINE@
TABLES=@TABLES@
GUARDED=@GUARDED@
# For an adapter with no guard: whose loader its tables are laid out for (intel, open-source or
# any), and whether urpack compared their slots with that loader's.
LOADER_MAKER=@LOADER_MAKER@
VERIFIED=@VERIFIED@

# Empty for an adapter that does not use UMF.
UMF_SONAME=@UMF_SONAME@
UMF_LIBDIR=@UMF_LIBDIR@
ANY_UMF_LIBDIR=@ANY_UMF_LIBDIR@
ANY_TCM_LIBDIR=@ANY_TCM_LIBDIR@

# Sets $loader_tables, $loader_machine and $loader_release, which is empty unless Intel's compiler
# signed the file.
read_loader() {
	# busybox's grep stops at a NUL, and is slow with expressions. The last line proves that all
	# was read: a failure must not look like a runtime that no longer fits.
	marks=$({ tr '\000' '\n' <"$1" && printf '\nreadToTheEnd\n'; } |
		grep -aF -e ProcAddrTable -e 'C++ Compiler 2' -e readToTheEnd |
		grep -aoE -e 'urGet[A-Za-z0-9]{1,40}ProcAddrTable' -e readToTheEnd \
			-e 'oneAPI DPC\+\+/C\+\+ Compiler [0-9]{4}\.[0-9]{1,2}')
	case $marks in *readToTheEnd) ;; *) die "cannot read $1" ;; esac
	loader_machine=$(od -An -j18 -N1 -tu1 "$1") || die "cannot read $1"
	loader_release='' loader_tables=''
	for mark in $marks; do
		case $mark in
		urGet*)
			mark=${mark#urGet}
			loader_tables="$loader_tables ${mark%ProcAddrTable}"
			;;
		[0-9]*) loader_release=${loader_release:-$mark} ;;
		esac
	done
}

# Whether each word of the first list is in the second.
all_among() {
	for word in $1; do
		case " $2 " in *" $word "*) ;; *) return 1 ;; esac
	done
}

# A name in the file need not be a table: it may be a debug string. So where the release is right,
# one name too many is left to the guard.
compare_tables() {
	all_among "$TABLES" "$loader_tables" || return
	! all_among "$loader_tables" "$TABLES" || return 0
	[ -n "$GUARDED" ] && [ -n "$signature" ] || return
	doubt="its loader names a function table that the adapter lacks; run 'oneapi-ur doctor'"
}

inspect_for_unguarded() {
	if [ "$LOADER_MAKER" = intel ] && [ -z "$signature" ]; then
		misfit="its loader is not Intel's build, and this adapter fits only that;"
		misfit="$misfit if the loader was copied over, reinstall oneAPI's runtime,"
		misfit="$misfit else build with --oneapi-root"
	elif [ "$LOADER_MAKER" = open-source ] && [ -n "$signature" ]; then
		misfit="its loader is Intel's build, and this adapter was made for an open-source one"
	elif [ -z "$VERIFIED" ]; then
		doubt="the adapter has no guard, and its slots were never compared with this loader's;"
		doubt="$doubt run 'oneapi-ur doctor'"
	fi
}

# Sets $runtime to absent, fits or misfit, and $misfit to the reason for the last. $doubt says what
# could not be checked in one that fits.
inspect_runtime() {
	runtime=absent misfit='' doubt=''
	resolve "$libdir" "$LOADER" || return 0
	[ -f "$resolved" ] || return 0
	read_loader "$resolved"
	signature=$loader_release
	if [ "$libdir_path" = "$VERSIONED_LIBDIR" ]; then
		loader_release=${signature:-$RELEASE}
	fi
	if [ "${loader_release:-$RELEASE}" != "$RELEASE" ]; then
		misfit="its runtime is oneAPI $loader_release, not $RELEASE"
	elif ! compare_tables; then
		misfit="its loader has other function tables than this adapter for oneAPI $RELEASE"
	elif [ "${loader_machine##* }" != "$ELF_MACHINE" ]; then
		misfit="its runtime is for another processor than this adapter"
	elif [ -z "$GUARDED" ]; then
		inspect_for_unguarded
	fi
	runtime=fits
	[ -z "$misfit" ] || runtime=misfit doubt=''
}

# Prints the first directory of LD_LIBRARY_PATH that has a library.
on_library_path() {
	entries=$USER_LIBRARY_PATH:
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
