# shellcheck shell=sh
# The releases of oneAPI that have no adapter. When one arrives, setvars.sh moves on to it, and the
# machine's programs lose the GPU.

# The releases for which no package can be made.
UNAVAILABLE=@UNAVAILABLE@

# Those of all the packages whose names start as ours does.
installed_backends() {
	names=" $BACKEND "
	for record in "$SYSTEM/usr/lib/$STEM"-*-[0-9]*/provenance.json; do
		name=${record#"$SYSTEM/usr/lib/$STEM-"}
		name=${name%-*}
		case $name in *[!a-z0-9]*) continue ;; esac
		case $names in *" $name "*) ;; *) names="$names$name " ;; esac
	done
	printf '%s\n' "$names"
}

# Sets $release to that of the libdir's runtime; false if there is none, or nothing tells.
find_release() {
	resolve "$libdir" "$LOADER" || return 1
	case $libdir_path in
	"$RELEASES"/*)
		release=${libdir_path#*/}
		release=${release%%/*}
		;;
	*)
		inspect_runtime
		release=$loader_release
		;;
	esac
	[ -n "$release" ]
}

# has_adapter BACKEND: one that an earlier release left behind does not count.
has_adapter() {
	resolve "$libdir" "libur_adapter_$1.so.0" || return 1
	[ ! -f ".oneapi-ur-$1.receipt" ] || grep -qF "oneapi=$release" ".oneapi-ur-$1.receipt"
}

# installed_package BACKEND: prints the name of the one for $release, whatever it starts with.
installed_package() {
	set -- "$SYSTEM"/usr/lib/*-"$1-$release"/provenance.json
	[ -f "$1" ] || return 1
	set -- "${1%/*}"
	printf '%s\n' "${1##*/}"
}

# Prints "REMEDY PACKAGE RELEASE STAMP LIBDIR" for each adapter that is lacking. The remedy is
# install or sync, and the stamp changes whenever the runtime is installed again.
list_lacking() {
	find_release || return 0
	case " $UNAVAILABLE " in *" $release "*) return 0 ;; esac
	stamp=$(stat -c %i.%Z "$LOADER")
	for backend in $backends; do
		! has_adapter "$backend" || continue
		if ! package=$(installed_package "$backend"); then
			printf '%s\n' "install $STEM-$backend-$release $release $stamp $libdir"
		elif [ "$package" != "$PACKAGE" ]; then
			printf '%s\n' "sync $package $release $stamp $libdir"
		fi
	done
}

# lacking_in ROOTS: the lines for every release there. It fails if a libdir could not be examined.
lacking_in() (
	backends=$(installed_backends) EVERY_RELEASE=1
	visit_roots list_lacking "$1"
	[ "$failed" = 0 ]
)

# tell_what_to_install LINES: in one line, however many there are.
tell_what_to_install() {
	printf '%s\n' "$1" | {
		runtimes='' packages=''
		while read -r remedy package release _ libdir; do
			[ "$remedy" = install ] || continue
			where="oneAPI $release in $libdir"
			case "$runtimes," in *" $where,"*) ;; *) runtimes="$runtimes, $where" ;; esac
			case "$packages " in *" $package "*) ;; *) packages="$packages $package" ;; esac
		done
		[ -z "$packages" ] || complain "no adapter for ${runtimes#, };" \
			"programs there get no GPU until you install$packages"
	}
}

# check_every_release ROOTS: false unless each release has its adapters.
check_every_release() {
	lacking=$(lacking_in "$1") || return
	tell_what_to_install "$lacking"
	printf '%s\n' "$lacking" | while read -r remedy package release _ libdir; do
		[ "$remedy" != sync ] ||
			complain "no adapter for oneAPI $release in $libdir; run '$package sync'"
	done
	[ -z "$lacking" ]
}

# announce ROOTS: for hooks. One transaction runs those of each of our packages, some of them many
# times, so what was said is kept on record. Where that cannot be written, it is said again.
announce() {
	lacking=$(lacking_in "$1" 2>&- | grep '^install ')
	find_announcements
	if [ -z "$lacking" ]; then
		[ -n "$DRY_RUN" ] || forget_announcements
		return
	fi
	news=$lacking
	if [ -s "$announcements" ]; then
		news=$(printf '%s\n' "$lacking" | grep -vxF -f "$announcements")
	fi
	tell_what_to_install "$news"
	[ -z "$DRY_RUN" ] || return 0
	(mkdir -p "${announcements%/*}" && printf '%s\n' "$lacking" >"$announcements") 2>&- || true
}
