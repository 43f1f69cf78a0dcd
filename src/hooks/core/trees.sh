# shellcheck shell=sh
# Walks from oneAPI roots to their libdirs, following only links that can be trusted. A libdir is a
# library directory that may hold a runtime. Paths are read as the machine in $SYSTEM reads them.

# From src/lib/oneapi/layout.c. The paths are below a root.
RELEASES=@RELEASES@
LIBDIRS=@LIBDIRS@
VERSIONED_LIBDIR=@VERSIONED_LIBDIR@
ANY_VERSIONED_LIBDIR=@ANY_VERSIONED_LIBDIR@
REDIST=@REDIST@
# Visit the libdirs of other releases too.
EVERY_RELEASE=''

# What a visitor may exit with, besides 0 (done) and 1 (failed).
NOTHING_HERE=3
LEFT_ALONE=4

# Whether nobody but root and ourselves can change a directory.
is_private() {
	case $(stat -c '%u %A' "$1/") in
	*\ d????w* | *\ d???????w*) return 1 ;;
	"0 "* | "$(id -u) "*) return 0 ;;
	esac
	return 1
}

# resolve BASE PATH: sets $resolved to the place that PATH names below BASE, free of links. An
# absolute link stays within $SYSTEM. $untrusted_owners lists the owners of the links on the way
# that another user could have planted.
resolve() {
	resolved=$1 rest=$2/ untrusted_owners='' hops=0
	while [ -n "$rest" ]; do
		part=${rest%%/*} rest=${rest#*/}
		if [ "$part" = .. ]; then
			[ "$resolved" = "$SYSTEM" ] || resolved=${resolved%/*}
		elif [ -z "$part" ] || [ "$part" = . ]; then
			continue
		elif [ -L "$resolved/$part" ]; then
			hops=$((hops + 1))
			[ "$hops" -le 40 ] || return 1
			read_link "$resolved/$part"
			if ! is_private "$resolved"; then
				owner=$(stat -c %u "$resolved/$part") || owner=unknown
				untrusted_owners="$untrusted_owners $owner"
			fi
			case $linked in /*) resolved=$SYSTEM ;; esac
			rest=$linked/$rest
		else
			resolved=$resolved/$part
		fi
	done
	[ -e "${resolved:-/}" ]
}

# Changes to a resolved directory, unless a link has appeared on the way since. From then on all
# names are relative, so no later change to the path can lead us elsewhere.
enter() {
	cd -P "$1" && [ "$PWD" = "$1" ]
}

# Whether a directory that we may not enter, $inaccessible, hides what is in or below a resolved
# path. It tries the directory: on a share that squashes root, the mode does not tell.
is_inaccessible() {
	inaccessible=$1
	while [ -n "$inaccessible" ] && ! exists "$inaccessible"; do
		inaccessible=${inaccessible%/*}
	done
	[ -d "$inaccessible" ] && [ ! -e "$inaccessible/." ]
}

# Makes $SYSTEM stand for a directory.
use_system_root() {
	SYSTEM=$(cd -P "$1" && pwd -P) || die "cannot enter $1"
	SYSTEM=${SYSTEM%/}
}

# each_version NAME/[0-9]*/REST: prints the path for each version that $tree has.
each_version() {
	resolve "$tree" "${1%%/*}" || return 0
	for version in "$resolved"/[0-9]*; do
		version=${version##*/}
		case $version in *[!0-9.]*) continue ;; esac
		printf '%s\n' "${1%%/*}/$version/${1#*/*/}"
	done
}

# Whether the path just resolved left $tree by a link that another user controls.
left_tree() {
	[ -n "$untrusted_owners" ] && [ "${resolved#"$tree"/}" = "$resolved" ]
}

complain_of_link() {
	complain "skipped $tree/$1: a link that another user can change leads out of $tree"
}

# Whether the root just resolved belongs to whoever made the untrusted links that lead to it.
root_is_trusted() {
	for owner in $untrusted_owners; do
		[ "$owner" = "$(stat -c %u "$resolved/")" ] || return 1
	done
}

has_our_files() {
	# The receipt by name, as the directory may be one that we can enter and not list.
	for trace in "$1/$RECEIPT" "$1/$HIDDEN".*; do
		exists "$trace" && return
	done
}

# Whether a directory is met for the first time in this visit.
is_new() {
	case $visited in *"$NEWLINE$1$NEWLINE"*) return 1 ;; esac
	visited=$visited$1$NEWLINE
}

# A directory that cannot be entered is a failure, as it may hide a runtime.
count_if_inaccessible() {
	is_inaccessible "$1" || return 1
	if is_new "$inaccessible"; then
		complain "cannot enter $inaccessible; run this as a user who can"
		failed=$((failed + 1))
	fi
}

# visit_libdir VISITOR PATH: runs the visitor in a subshell, inside $libdir, and counts the outcome.
visit_libdir() {
	if ! resolve "$tree" "$2/$LOADER" && count_if_inaccessible "$resolved"; then
		return
	fi
	resolve "$tree" "$2" || return 0
	libdir=$resolved
	has_runtime_files "$libdir" || has_our_files "$libdir" || return 0
	if left_tree; then
		complain_of_link "$2"
		failed=$((failed + 1))
		return
	fi
	is_new "$libdir" || return 0
	libdir_path=$2
	(
		enter "$libdir" || die "cannot enter $libdir"
		"$1"
	)
	case $? in
	0) succeeded=$((succeeded + 1)) first_success=${first_success:-$libdir} ;;
	"$LEFT_ALONE") left_alone=$((left_alone + 1)) ;;
	"$NOTHING_HERE") ;;
	*) failed=$((failed + 1)) ;;
	esac
}

# visit_root VISITOR ROOT: ROOT is a oneAPI root, one release's directory in it, or a flat prefix.
visit_root() {
	if ! resolve "$SYSTEM" "$2"; then
		count_if_inaccessible "$resolved"
		return
	fi
	if ! root_is_trusted; then
		complain "skipped $2: it is reached by a link that another user can change"
		failed=$((failed + 1))
		return
	fi
	tree=$resolved libdirs=$LIBDIRS
	case $tree in
	*/"$RELEASES/$RELEASE") tree=${tree%/*/*} libdirs=$VERSIONED_LIBDIR ;;
	*/"$RELEASE")
		if resolve "${tree%/*}" "$VERSIONED_LIBDIR"; then
			tree=${tree%/*} libdirs=$VERSIONED_LIBDIR
		fi
		;;
	*/"$REDIST") tree=${tree%/*} libdirs=$REDIST/lib ;;
	esac
	if [ -n "$EVERY_RELEASE" ] && [ "$libdirs" = "$LIBDIRS" ]; then
		libdirs="$(each_version "$ANY_VERSIONED_LIBDIR") $libdirs"
	fi
	for relative in $libdirs; do
		visit_libdir "$1" "$relative"
	done
}

# each_line TEXT COMMAND [ARGUMENT]: runs it in this shell with each line as its last argument.
each_line() {
	# No variables, as the command may use this function too.
	while [ -n "$1" ]; do
		[ -z "${1%%"$NEWLINE"*}" ] || "$2" ${3:+"$3"} "${1%%"$NEWLINE"*}"
		case $1 in *"$NEWLINE"*) set -- "${1#*"$NEWLINE"}" "$2" "${3-}" ;; *) break ;; esac
	done
}

# visit_roots VISITOR ROOTS: sets $succeeded, $failed and $left_alone to numbers of libdirs.
visit_roots() {
	need_tools grep head id od readlink sha256sum stat tr
	succeeded=0 failed=0 left_alone=0 first_success='' visited=$NEWLINE
	each_line "$2" visit_root "$1"
}

describe_root() {
	if resolve "$SYSTEM" "$1"; then note=''; else note='not found'; fi
	! is_inaccessible "$resolved" || note='no permission'
	tree=$resolved releases=''
	for path in $(each_version "$ANY_VERSIONED_LIBDIR"); do
		resolve "$tree" "$path" || continue
		# Before 2025 there was no loader.
		for library in "$resolved/$LOADER" "$resolved/$LIBSYCL_STEM"*; do
			exists "$library" || continue
			release=${path#*/}
			releases="$releases ${release%%/*}"
			break
		done
	done
	[ -z "$releases" ] || note=has$releases
	printf ', %s' "$1${note:+ ($note)}"
}

# "/opt/intel/oneapi (has 2025.2 2026.0), /apps/oneapi (not found)"
describe_roots() {
	description=$(each_line "$1" describe_root)
	printf '%s' "${description#, }"
}
