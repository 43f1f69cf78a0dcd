# shellcheck shell=sh
# --prefix: PREFIX/lib is a libdir like any other, but for having no runtime. Its receipt and its
# lock stand for the whole prefix.

# Where the environment script looks when no oneAPI is loaded.
ROOT_RECORD=oneapi-root

# One word of sh.
quoted() {
	case $1 in
	*[!-A-Za-z0-9_./+]*) printf "'%s'" "$(printf '%s\n' "$1" | sed "s/'/'\\\\''/g")" ;;
	*) printf '%s' "$1" ;;
	esac
}

enter_prefix() {
	tree=$(cd -P "$prefix" && pwd -P) || die "cannot enter $prefix"
	tree=${tree%/}
	libdir=$tree/lib libdir_path=lib runtime_release=''
	enter "$libdir" || die "$libdir must be a directory, and not a link"
	! has_runtime_files "$libdir" ||
		die "$prefix holds a oneAPI runtime; give it as --oneapi-root instead"
}

refuse_to_overwrite() {
	exists "$prefix/lib/$RECEIPT" && return
	for name in $PREFIX_FILES $ROOT_RECORD; do
		! exists "$prefix/$name" ||
			die "$prefix/$name is not ours; give --prefix a directory of its own"
	done
}

print_prefix_file() {
	case $1 in
	"$ROOT_RECORD") printf '%s\n' "$found_root" ;;
	# A script that plain sh sources cannot find out where it is.
	env.sh) printf 'ONEAPI_UR_PREFIX=%s\n' "$(quoted "$tree")" && print_member "$1" ;;
	*) print_member "$1" ;;
	esac
}

write_prefix_file() {
	case $1 in bin/* | libexec/*) mode=755 ;; *) mode=644 ;; esac
	draft=$HIDDEN.${1##*/}
	print_prefix_file "$1" >"$draft" || return
	chmod "$mode" "$draft" || return
	sync "$draft" || return
	target=$tree/$1
	mkdir -p "${target%/*}" && mv -f "$draft" "$target"
}

install_prefix() {
	case $prefix in
	*[:\;]*) die "LD_LIBRARY_PATH cannot hold $prefix, which has a ':' or ';'" ;;
	esac
	refuse_to_overwrite
	if [ -n "$DRY_RUN" ]; then
		say "would install into $prefix, for the runtime in $found_libdir"
		return
	fi
	mkdir -p "$prefix/lib" || die "cannot create $prefix/lib"
	enter_prefix
	runtime=fits misfit='' view=''
	open_workspace
	plan_placement
	[ -z "$reason" ] || die "cannot use $libdir: $reason"
	[ "$plan" = keep ] || place
	# What users load comes last, when all that it needs is there.
	for each in $ROOT_RECORD $PREFIX_FILES; do
		in_workspace write_prefix_file "$each"
	done
	say "installed into $tree, for the runtime in $found_libdir. To use it:
  . $(quoted "$tree/env.sh")
or
  module use $(quoted "$tree/modulefiles") && module load $MODULE"
}

remove_if_empty() {
	for each; do
		if [ -d "$each" ] && [ ! -L "$each" ] && [ -z "$(ls -A "$each")" ]; then
			rmdir "$each" || die "could not remove $each"
		fi
	done
}

remove_prefix_files() {
	for each in $PREFIX_FILES $ROOT_RECORD; do
		rm -f "$tree/$each" || give_up
	done
	for path in $PREFIX_FILES; do
		while [ "${path%/*}" != "$path" ]; do
			path=${path%/*}
			remove_if_empty "$tree/$path"
		done
	done
}

uninstall_prefix() {
	placer='' reason='' view='' workspace=''
	resolve '' "$prefix/lib"
	! is_inaccessible "$resolved" || die "cannot enter $inaccessible; run this as a user who can"
	if has_our_files "$prefix/lib"; then
		enter_prefix
		[ -n "$DRY_RUN" ] || open_workspace
		plan_removal
	fi
	[ -z "$reason" ] || die "cannot remove $prefix: $reason"
	if [ -z "$DRY_RUN" ]; then
		if [ -n "$placer" ]; then
			remove_prefix_files
			withdraw
		fi
		close_workspace
		remove_if_empty "$prefix/lib"
		# It may be a mount point, or in a directory that is not the user's.
		rmdir "$prefix" 2>&-
	fi
	case ${placer:+ours}$DRY_RUN in
	ours) say "removed from $prefix" ;;
	ours?*) say "would remove from $prefix" ;;
	*) say "nothing to remove in $prefix" ;;
	esac
}
