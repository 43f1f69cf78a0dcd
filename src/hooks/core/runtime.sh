# shellcheck shell=sh
# Whether a libdir's runtime takes the adapter, by its release, table names and processor, and
# whether the adapter's libraries are there. The adapter's guard checks the rest when it is opened.
# A runtime is its libsycl, as in src/lib/oneapi/search.c.

LIBSYCL_FIRST_NUMBER=@LIBSYCL_FIRST_NUMBER@
ELF_MACHINE=@ELF_MACHINE@
TABLES=@TABLES@
GUARDED=@GUARDED@
# For an adapter with no guard: whose loader its tables are laid out for (intel, open-source or
# any), and whether urpack compared their slots with that loader's.
LOADER_MAKER=@LOADER_MAKER@
VERIFIED=@VERIFIED@

# Empty for an adapter that does not use UMF.
UMF_SONAME=@UMF_SONAME@
HWLOC_SONAME=libhwloc.so.15
UMF_LIBDIR=@UMF_LIBDIR@
ANY_UMF_LIBDIR=@ANY_UMF_LIBDIR@
ANY_TCM_LIBDIR=@ANY_TCM_LIBDIR@

# find_libsycl DIRECTORY: sets $libsycl to the name of the one with the highest number, if any.
find_libsycl() {
	libsycl='' highest=$LIBSYCL_FIRST_NUMBER
	for candidate in "$1/$LIBSYCL_STEM"*; do
		number=${candidate#"$1/$LIBSYCL_STEM"}
		case $number in '' | *[!0-9]* | ??????????*) continue ;; esac
		if [ "$number" -ge "$highest" ] && resolve "$1" "${candidate##*/}" &&
			[ -f "$resolved" ]; then
			libsycl=${candidate##*/} highest=$number
		fi
	done
	[ -n "$libsycl" ]
}

has_runtime_files() {
	exists "$1/$LOADER" || find_libsycl "$1"
}

# In a flat prefix, a loader with no libsycl is what "pip install mkl" leaves, and no runtime. It is
# served on request, and a package goes on serving it.
lone_loader_counts() {
	case $libdir_path in */*) return 0 ;; esac
	[ -n "$NAMED_ROOTS" ] || { [ "$ORIGIN" = package ] && exists "$RECEIPT"; }
}

# read_library NAME: sets $tables to the function tables that it names, $signature to the release of
# Intel's compiler that signed it, and $has_opencl. False if the libdir has no such file.
read_library() {
	resolve "$libdir" "$1" && [ -f "$resolved" ] || return 1
	# busybox's grep stops at a NUL, and is slow with expressions. The last line proves that all
	# was read: a failure must not look like a runtime that no longer fits.
	marks=$({ tr '\000' '\n' <"$resolved" && printf '\nreadToTheEnd\n'; } |
		grep -aF -e ProcAddrTable -e 'C++ Compiler 2' -e clGetPlatformIDs -e readToTheEnd |
		grep -aoE -e 'urGet[A-Za-z0-9]{1,40}ProcAddrTable' -e '^clGetPlatformIDs$' \
			-e 'oneAPI DPC\+\+/C\+\+ Compiler [0-9]{4}\.[0-9]{1,2}' -e readToTheEnd)
	case $marks in *readToTheEnd) ;; *) die "cannot read $resolved" ;; esac
	signature='' tables='' has_opencl=''
	for mark in $marks; do
		case $mark in
		urGet*)
			mark=${mark#urGet}
			tables="$tables ${mark%ProcAddrTable}"
			;;
		clGet*) has_opencl=1 ;;
		[0-9]*) signature=${signature:-$mark} ;;
		esac
	done
}

# Whether each word of the first list is in the second.
all_among() {
	for word in $1; do
		case " $2 " in *" $word "*) ;; *) return 1 ;; esac
	done
}

# Reads the loader that SYCL programs use, as read_library does, and sets $loader_machine and
# $libsycl_release. From oneAPI 2026.2 it is inside libsycl, which then names the tables itself.
read_loader() {
	libsycl_release='' tables=''
	if find_libsycl "$libdir" && read_library "$libsycl"; then
		libsycl_release=$signature
	else
		lone_loader_counts || return
	fi
	if ! all_among 'Platform Device Context' "$tables" && ! read_library "$LOADER"; then
		[ -z "$libsycl" ] || misfit="its $libsycl is damaged, or $LOADER is missing"
		return 1
	fi
	loader_machine=$(od -An -j18 -N1 -tu1 "$resolved") || die "cannot read $resolved"
}

# A name in the file need not be a table: it may be a debug string. So where the release is right,
# one name too many is left to the guard.
compare_tables() {
	all_among "$TABLES" "$tables" || return
	! all_among "$tables" "$TABLES" || return 0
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

# Sets $runtime to absent, fits or misfit, and $misfit to the reason, if there is one to give.
# $doubt says what could not be checked in one that fits. $runtime_release may be empty.
inspect_runtime() {
	runtime=absent runtime_release='' misfit='' doubt=''
	read_loader || return 0
	runtime_release=${libsycl_release:-$signature}
	if [ "$libdir_path" = "$VERSIONED_LIBDIR" ]; then
		runtime_release=${runtime_release:-$RELEASE}
	fi
	if [ "${runtime_release:-$RELEASE}" != "$RELEASE" ]; then
		misfit="its runtime is oneAPI $runtime_release, not $RELEASE"
	elif [ "${signature:-$RELEASE}" != "$RELEASE" ]; then
		misfit="its libsycl uses the loader of oneAPI $signature, not $RELEASE"
	elif [ "$BACKEND" = opencl ] && [ -n "$has_opencl" ]; then
		misfit="its runtime has the OpenCL adapter linked in, and would never open this one"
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
	in_runtime "$HWLOC_SONAME" "$1" "$(each_version "$ANY_TCM_LIBDIR")"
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

# Whether the adapter in $libdir, or the UMF there or in its root, is linked with hwloc.
needs_hwloc() {
	for library in "$libdir/$FILE" "$(umf_directory "$libdir")/$UMF_SONAME"; do
		resolve "${library%/*}" "${library##*/}" || continue
		if [ -f "$resolved" ] && tr '\000' '\n' <"$resolved" 2>&- | grep -qxF "$HWLOC_SONAME"; then
			return 0
		fi
	done
	return 1
}

# check_library NAME DIRECTORY PRODUCT: DIRECTORY is where oneAPI has it, if anywhere.
check_library() {
	if [ -n "$2" ] || is_on_machine "$1"; then
		return 0
	fi
	complain "the adapter cannot load with the runtime in $libdir: $1 is missing;" \
		"install the $3 of oneAPI $RELEASE there"
	return 1
}

# False, and says why, if the adapter cannot load for want of a library.
check_libraries() {
	[ -n "$UMF_SONAME" ] || return 0
	check_library "$UMF_SONAME" "$(umf_directory "$libdir")" UMF || return
	! needs_hwloc || check_library "$HWLOC_SONAME" "$(hwloc_directory "$libdir")" TCM
}
