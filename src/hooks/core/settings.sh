# shellcheck shell=sh
# The settings, the environment and the messages of the placement script. It needs sh, coreutils and
# grep, or busybox. A bare image root has no /dev/null, so unwanted output is closed or captured.

PACKAGE=@PACKAGE@
BACKEND=@BACKEND@
RELEASE=@RELEASE@
FILE=@FILE@
SHA256=@SHA256@
# The hash of the adapter's first bytes, which hold its build id.
START_SHA256=@START_SHA256@
START_SIZE=@START_SIZE@
BUILT_IN_ROOTS=@ROOTS@

LINK_NAME=libur_adapter_$BACKEND.so
SONAME=$LINK_NAME.0
LOADER=@LOADER@
LIBSYCL_STEM=@LIBSYCL_STEM@
# Whatever else we keep beside the adapter starts with this, so that ldconfig passes it by.
HIDDEN=.oneapi-ur-$BACKEND
NEWLINE='
'

# The directory that stands for /, without a final slash.
SYSTEM=''
# Who places: "package" or "installer".
ORIGIN=package
# The roots were given with --oneapi-root.
NAMED_ROOTS=''
FORCE=''
DRY_RUN=''
# Report only changes and problems.
QUIET=''

# The script works from inside directories that other users may write, and nothing in them may be
# run or loaded. An empty or relative element of a search path would name such a directory.
is_safe_directory() {
	case $1 in /*) ;; *) return 1 ;; esac
	for library in "$1/$LOADER" "$1/$LIBSYCL_STEM"* "$1/$HIDDEN".*; do
		[ ! -e "$library" ] || return 1
	done
}

# A name with no slash is looked up on LD_LIBRARY_PATH.
is_safe_library() {
	case $1 in
	'') return 1 ;;
	*/*) is_safe_directory "${1%/*}" ;;
	esac
}

# filter_variable NAME SEPARATORS TEST: keeps the elements that pass. With none left it unsets the
# variable, as an empty one can mean the current directory too.
filter_variable() {
	kept=''
	eval "rest=\${$1-}:"
	while [ -n "$rest" ]; do
		element=${rest%%["$2"]*} rest=${rest#*["$2"]}
		! "$3" "$element" || kept=${kept:+$kept:}$element
	done
	unset "$1"
	[ -z "$kept" ] || export "$1=$kept"
}

export LC_ALL=C
unset BASH_ENV CDPATH ENV GCONV_PATH GLOBIGNORE GREP_OPTIONS IFS LOCPATH NLSPATH TAR_OPTIONS
# Where the user's programs look for libraries.
USER_LIBRARY_PATH=${LD_LIBRARY_PATH-}
filter_variable PATH : is_safe_directory
filter_variable LD_LIBRARY_PATH ':;' is_safe_directory
filter_variable LD_PRELOAD ': ' is_safe_library
filter_variable LD_AUDIT : is_safe_library
export PATH="${PATH:-/usr/sbin:/usr/bin:/sbin:/bin}"
umask 022
# With a trap the shell waits for its children, which have their own clearing up to do.
trap 'exit 1' HUP INT TERM

say() {
	printf '%s: %s\n' "$PACKAGE" "$*"
}

complain() {
	say "$@" >&2
}

die() {
	complain "$@"
	exit 1
}

need_tools() {
	for tool; do
		[ -n "$(command -v "$tool")" ] || die "needs '$tool'; install it and try again"
	done
}

exists() {
	[ -e "$1" ] || [ -L "$1" ]
}

is_plain_file() {
	[ -f "$1" ] && [ ! -L "$1" ]
}

# What cannot be read ends the run, here and below: it must not pass for missing or foreign.
read_link() {
	linked=$(readlink "$1") || die "cannot read the link $1"
}

links_to() {
	[ -L "$1" ] && read_link "$1" && [ "$linked" = "$2" ]
}

hash_file() {
	sum=$(sha256sum <"$1") || die "cannot read $PWD/$1"
	sum=${sum%% *}
}

die_of_usage() {
	complain "$1; see --help"
	exit 2
}

# Sets $directory to the value of an option, as an absolute path.
take_directory() {
	case ${2-} in
	'') die_of_usage "$1 needs a directory" ;;
	/*) directory=$2 ;;
	*) directory=$PWD/$2 ;;
	esac
	case $directory in
	*"$NEWLINE"*) die_of_usage "the directory after $1 has a line break in its name" ;;
	esac
}
