#!/bin/sh
# Installs a Unified Runtime adapter for oneAPI; run it with --help. Made by urpack.
# A base64 tar.gz follows this script, which unpacks it into a temporary directory and runs the
# program in it.

package=@PACKAGE@
program=./@PROGRAM@
archive_sha256=@ARCHIVE_SHA256@
start=$PWD
case $0 in /*) self=$0 ;; *) self=$start/$0 ;; esac

die() {
	printf '%s: %s\n' "$package" "$*" >&2
	exit 1
}

# oneAPI's directories are on the user's paths, and other users may be able to write there.
tool() (
	unset GCONV_PATH GZIP LD_AUDIT LD_LIBRARY_PATH LD_PRELOAD LOCPATH TAR_OPTIONS
	export LC_ALL=C PATH=/usr/bin:/bin:/usr/sbin:/sbin
	exec "$@"
)

# The brackets keep the marker out of this script, for those who look for it with a plain grep.
print_archive() {
	tool sed '1,/^_[_]PAYLOAD_B64_BELOW_[_]$/d' "$self" | tool base64 -d
}

# Fails where the directory is full, or where programs may not run, as in a /tmp that has noexec.
unpack_below() {
	case $1 in /*) ;; *) return 1 ;; esac
	work=$(tool mktemp -d "$1/$package.XXXXXX") && cd "$work" || return
	# Whoever can write the parent could have swapped the new directory for another.
	case $(tool stat -c %u:%A .) in "$(tool id -u)":d???--?---) ;; *) return 1 ;; esac
	[ -z "$(tool ls -A)" ] && print_archive | tool tar -xzof - && "$program" probe
}

clean_up() {
	cd / && [ -n "$work" ] && tool rm -rf "$work"
	work=''
}

[ -f "$self" ] || die "the installer cannot run from a pipe; save it to a file first"
for name in base64 gzip mktemp sed sha256sum tar; do
	[ -x "/usr/bin/$name" ] || [ -x "/bin/$name" ] || die "needs '$name'; install it and try again"
done
[ "$(print_archive 2>&1 | tool sha256sum)" = "$archive_sha256  -" ] ||
	die "$0 is damaged or cut short: its payload has the wrong SHA-256; download it again"

work=''
trap clean_up EXIT
trap 'exit 1' HUP INT TERM
for parent in "${TMPDIR-}" /tmp /var/tmp "${HOME-}" "$start"; do
	if unpack_below "$parent" 2>&-; then
		"$program" install "$start" "$@"
		exit
	fi
	clean_up
done
die "cannot unpack and run its program for" @ARCH@ "in \$TMPDIR, /tmp, /var/tmp, \$HOME or here;" \
	"on such a machine, set TMPDIR to a directory where you may write and run programs"
