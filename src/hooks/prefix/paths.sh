#!/bin/sh
# Prints the directories that LD_LIBRARY_PATH needs for this prefix's adapter, the prefix's own lib
# first. If PATH lacks oneAPI's compiler or sycl-ls, a ";" and their directory follow. It fails with
# the reason if the adapter is of no use to the oneAPI at hand. env.sh and the modulefiles run this.
# Made by urpack.

@PLACEMENT@

# provide LIBRARY DIRECTORY: adds the directory, unless the library is found without it.
provide() {
	if [ -z "$1" ] || [ -z "$2" ] || [ -n "$(on_library_path "$1")" ]; then
		return
	fi
	case $2 in *[:\;]*) die "LD_LIBRARY_PATH cannot hold $2" ;; esac
	case $paths: in *":$2:"*) ;; *) paths=$paths:$2 ;; esac
}

find_runtime() {
	if searched=$(active_place); then
		first_libdir libdir_fits "$searched" ||
			die "it is for oneAPI $RELEASE alone; load that instead of $searched"
		return
	fi
	recorded=$(cat "$prefix/oneapi-root" 2>&-) NAMED_ROOTS=1
	! first_libdir libdir_fits "$recorded" || return 0
	searched=$(usual_roots) NAMED_ROOTS=''
	first_libdir libdir_fits "$searched" || die "no oneAPI $RELEASE runtime in" \
		"$(describe_roots "$recorded$NEWLINE$searched"); load it first"
}

provide_programs() {
	case $1 in *[:\;]*) return ;; esac
	for program in icpx sycl-ls; do
		if [ -x "$1/$program" ] && [ -z "$(command -v "$program")" ]; then
			paths="$paths;$1"
			return
		fi
	done
}

print_paths() {
	prefix=$(cd -P "${0%/*}/.." && pwd -P)
	[ -f "$prefix/lib/$SONAME" ] || die "$prefix/lib/$SONAME is missing; install it again"
	case $prefix in *[:\;]* | *"$NEWLINE"*) die "LD_LIBRARY_PATH cannot hold $prefix" ;; esac
	find_runtime
	paths=$prefix/lib
	find_libsycl "$found_libdir"
	provide "${libsycl:-$LOADER}" "$found_libdir"
	provide "$UMF_SONAME" "$(umf_directory "$found_libdir")"
	provide "$HWLOC_SONAME" "$(hwloc_directory "$found_libdir")"
	provide_programs "${found_libdir%/*}/bin"
	printf '%s\n' "$paths"
}

# Which roots were passed over matters only when none is left.
if output=$(print_paths 2>&1); then
	printf '%s\n' "${output##*"$NEWLINE"}"
else
	printf '%s\n' "$output" >&2
	exit 1
fi
