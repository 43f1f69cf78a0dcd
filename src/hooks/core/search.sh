# shellcheck shell=sh
# The search for the one runtime that a user means, where a package serves all that are configured.
# The clues are those of src/lib/oneapi/places.c, each as KIND:NAME.

CLUES=@CLUES@
ACTIVE_CLUES=@ACTIVE_CLUES@
DEFAULT_ROOT=@DEFAULT_ROOT@

# The prefix of a file in its bin or library directory.
print_prefix_of() {
	case $1 in /*) ;; *) return 0 ;; esac
	resolve '' "$1" || return 0
	printf '%s\n' "${resolved%/*/*}"
}

# first_libsycl DIRECTORIES: prints the path of the libsycl in the first that has one.
first_libsycl() {
	entries=$1:
	while [ -n "$entries" ]; do
		entry=${entries%%:*} entries=${entries#*:}
		case $entry in /*) ;; *) continue ;; esac
		if resolve '' "$entry" && directory=$resolved && find_libsycl "$directory"; then
			printf '%s\n' "$directory/$libsycl"
			return
		fi
	done
}

# Prints the place that a clue leads to, if any.
follow_clue() {
	case $1 in
	variable:*) eval "printf '%s\n' \"\${${1#*:}-}\"" ;;
	libsycl:LD_LIBRARY_PATH) print_prefix_of "$(first_libsycl "$USER_LIBRARY_PATH")" ;;
	library:*) print_prefix_of "$(on_library_path "${1#*:}")/${1#*:}" ;;
	program:*) print_prefix_of "$(command -v "${1#*:}")" ;;
	home:*) printf '%s\n' "${HOME:+$HOME/${1#*:}}" ;;
	esac
}

# Sets $place to where a clue leads, as an absolute path; false if that is nowhere.
find_place() {
	place=$(follow_clue "$1")
	case $place in
	'' | *"$NEWLINE"*) return 1 ;;
	/*) ;;
	*) place=$PWD/$place ;;
	esac
}

# A loader with no libsycl counts only in a oneAPI root.
is_runtime_directory() {
	resolve '' "$1" || return 1
	set -- "$resolved"
	case $1 in
	*/"$RELEASES"/[0-9]*/lib | */"$REDIST"/lib) has_runtime_files "$1" ;;
	*) find_libsycl "$1" ;;
	esac
}

# Prints the prefix of the runtime that programs would get from this environment.
active_place() {
	for clue in $ACTIVE_CLUES; do
		find_place "$clue" || continue
		for path in $LIBDIRS; do
			if is_runtime_directory "$place/$path"; then
				printf '%s\n' "$place"
				return
			fi
		done
	done
	return 1
}

add_usual_root() {
	case $usual in *"$NEWLINE$1$NEWLINE"*) ;; *) usual=$usual$1$NEWLINE ;; esac
}

# Prints each place once, best first.
usual_roots() {
	usual=$NEWLINE
	for clue in $CLUES; do
		find_place "$clue" || continue
		case ${place%/*} in */"$RELEASES") place=${place%/*/*} ;; esac
		add_usual_root "$place"
	done
	each_line "$(configured_roots)$NEWLINE$DEFAULT_ROOT" add_usual_root
	printf '%s' "${usual#"$NEWLINE"}"
}

# first_libdir VISITOR ROOTS: visits roots until the visitor succeeds in one. Sets $found_root and
# $found_libdir, and leaves $tree at that root.
first_libdir() {
	found_root=''
	each_line "$2" try_root "$1"
	[ -n "$found_root" ]
}

try_root() {
	[ -z "$found_root" ] || return 0
	visit_roots "$1" "$2"
	[ "$succeeded" = 0 ] || found_root=$2 found_libdir=$first_success
}

libdir_fits() {
	inspect_runtime
	[ -z "$misfit" ] || complain "skipped $libdir: $misfit"
	[ "$runtime" = fits ] || return "$NOTHING_HERE"
}
