# shellcheck shell=sh
# What is placed, and how the script speaks. It needs sh, coreutils and grep, or busybox. A bare
# image root has no /dev/null, so unwanted output is closed or captured instead.

PACKAGE=@PACKAGE@
BACKEND=@BACKEND@
RELEASE=@RELEASE@
FILE=@FILE@
SHA256=@SHA256@
ELF_MACHINE=@ELF_MACHINE@
TABLES=@TABLES@
# Whose loader our tables are laid out for: intel, open-source or any.
LOADER_MAKER=@LOADER_MAKER@
BUILT_IN_ROOTS=@ROOTS@

LINK_NAME=libur_adapter_$BACKEND.so
SONAME=$LINK_NAME.0
LOADER=@LOADER@
# Whatever else we keep beside the adapter starts with this, so that ldconfig passes it by.
HIDDEN=.oneapi-ur-$BACKEND
NEWLINE='
'

# The directory that stands for /, without a final slash.
SYSTEM=''
# Who places: "package" or "installer".
ORIGIN=package
FORCE=''
DRY_RUN=''
# Say nothing where there is no news.
QUIET=''

export LC_ALL=C
unset CDPATH IFS GREP_OPTIONS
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
