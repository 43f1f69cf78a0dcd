#!/bin/sh
# Places a Unified Runtime adapter in the oneAPI trees of this machine. Made by urpack.

@PLACEMENT@

# How the names of this package and of those for other releases and backends start.
STEM=@STEM@
# The releases for which no package can be made.
UNAVAILABLE=@UNAVAILABLE@
BACKENDS=@BACKENDS@

usage() {
	printf '%s\n' "usage: $PACKAGE sync|status|check|remove [OPTIONS]

  sync     copy the $BACKEND adapter into each oneAPI $RELEASE runtime, and out of any other
  status   say where it is in place; change nothing
  check    as status, and fail if any installed release of oneAPI has no adapter
  remove   take it out again, until the next sync
  announce for hooks: name the packages that other releases lack

  --oneapi-root DIR   this tree, not the package's roots and those in $ROOTS_FILE; may repeat
  --root DIR          the machine is the image in DIR
  --force             set a foreign adapter aside; remove puts it back
  --dry-run           say what would be done
  --quiet             sync says only what it changes, and what goes wrong

Exit status: 0 done, 1 failed or in place nowhere, 2 wrong usage."
}

print_payload() {
	cat "$SYSTEM/usr/lib/$PACKAGE/$FILE"
}

read_arguments() {
	action='' roots=''
	while [ $# -gt 0 ]; do
		case $1 in
		--*=*)
			option=$1
			shift
			set -- "${option%%=*}" "${option#*=}" "$@"
			continue
			;;
		--oneapi-root)
			take_directory "$@"
			shift
			roots=$roots$directory$NEWLINE NAMED_ROOTS=1
			;;
		--root)
			take_directory "$@"
			shift
			use_system_root "$directory"
			;;
		--force) FORCE=1 ;;
		--dry-run) DRY_RUN=1 ;;
		--quiet) QUIET=1 ;;
		-h | --help) usage && exit ;;
		sync | status | check | remove | announce)
			[ -z "$action" ] || die_of_usage "give one of $action and $1"
			action=$1
			;;
		*) die_of_usage "unknown argument '$1'" ;;
		esac
		shift
	done
	[ -n "$action" ] || die_of_usage "give sync, status, check or remove"
}

# Hooks know only the configured roots.
warn_if_unlisted() {
	asked=$visited
	visit_roots : "$(configured_roots)"
	printf '%s' "$asked" | while IFS= read -r served; do
		case $visited in *"$served$NEWLINE"*) continue ;; esac
		[ ! -e "$served/$RECEIPT" ] ||
			complain "upgrades and removal reach $served only once its root" \
				"is in $ROOTS_FILE"
	done
}

# Prints the names of the installed adapter packages that match a pattern.
installed_packages() {
	# shellcheck disable=SC2231 # $1 is a pattern
	for record in "$SYSTEM"/usr/lib/$1/provenance.json; do
		[ -f "$record" ] || continue
		record=${record%/*}
		printf '%s\n' "${record##*/}"
	done
}

# Sets $release to that of the libdir's runtime; false if there is none, or nothing tells.
find_release() {
	case $libdir_path in
	"$RELEASES"/*)
		has_runtime_files "$libdir" || return 1
		release=${libdir_path#*/}
		release=${release%%/*}
		;;
	*)
		inspect_runtime
		release=$runtime_release
		;;
	esac
	[ -n "$release" ]
}

# has_adapter BACKEND: one that was placed for an earlier release does not count.
has_adapter() {
	resolve "$libdir" "libur_adapter_$1.so.0" || return 1
	set -- ".oneapi-ur-$1.receipt"
	[ ! -f "$1" ] || grep -qF "oneapi=$release" "$1" || ! grep -qxF "file=${resolved##*/}" "$1"
}

# Prints "PACKAGE RELEASE LIBDIR" for each installed backend whose adapter the libdir lacks.
list_lacking() {
	find_release || return 0
	case " $UNAVAILABLE " in *" $release "*) return 0 ;; esac
	for backend in $BACKENDS; do
		if [ -n "$(installed_packages "$STEM-$backend-[0-9]*")" ] && ! has_adapter "$backend"; then
			package=$(installed_packages "*-$backend-$release" | head -n 1)
			printf '%s\n' "${package:-$STEM-$backend-$release} $release $libdir"
		fi
	done
}

# report_lacking ROOTS install|all: names in one line the packages that other releases lack. "all"
# adds those to sync, and the libdirs that cannot be read. False unless each release is served.
report_lacking() {
	runtimes='' packages='' status=0
	lacking=$(
		[ "$2" = all ] || exec 2>&-
		EVERY_RELEASE=1
		visit_roots list_lacking "$1"
		[ "$failed" = 0 ]
	) || status=1
	each_line "$lacking" note_lacking "$2"
	[ -z "$packages" ] || complain "no adapter for ${runtimes#, };" \
		"programs there get no GPU until you install$packages"
	return "$status"
}

note_lacking() {
	package=${2%% *} where=${2#* }
	where="oneAPI ${where%% *} in ${where#* }"
	[ "$package" != "$PACKAGE" ] || return 0
	status=1
	if [ -z "$(installed_packages "$package")" ]; then
		case "$runtimes," in *" $where,"*) ;; *) runtimes="$runtimes, $where" ;; esac
		case "$packages " in *" $package "*) ;; *) packages="$packages $package" ;; esac
	elif [ "$1" = all ]; then
		complain "no adapter for $where; run '$package sync'"
	fi
}

# A transaction runs the hooks of every adapter package, so only the last by name reports. The
# commands of urpack's first release cannot.
announce() {
	for package in $(installed_packages "$STEM-*-[0-9]*"); do
		! grep -qs announce "$SYSTEM/usr/sbin/$package" || reporter=$package
	done
	[ "${reporter:-$PACKAGE}" != "$PACKAGE" ] || report_lacking "$1" install || true
}

sync_roots() {
	if [ ! -f "$SYSTEM/usr/lib/$PACKAGE/$FILE" ]; then
		remove_from "$1"
		die "/usr/lib/$PACKAGE/$FILE is missing; install the package again"
	fi
	visit_roots sync_libdir "$1"
	[ -n "$QUIET" ] ||
		found_none "$1" "install it, or list its root in $ROOTS_FILE, and run '$PACKAGE sync'"
	all_went_well || return
	[ -z "$roots" ] || warn_if_unlisted
}

status_of_roots() {
	visit_roots status_of_libdir "$1"
	found_none "$1" "install it, or list its root in $ROOTS_FILE"
	report_lacking "$1" install
	all_went_well
}

check_roots() {
	visit_roots status_of_libdir "$1"
	found_none "$1" "install it, or list its root in $ROOTS_FILE"
	report_lacking "$1" all && all_went_well
}

[ -z "${DPKG_ROOT-}" ] || use_system_root "$DPKG_ROOT"
read_arguments "$@"
case $action in
sync) sync_roots "${roots:-$(configured_roots)}" ;;
status) status_of_roots "${roots:-$(configured_roots)}" ;;
check) check_roots "${roots:-$(configured_roots)}" ;;
announce) announce "${roots:-$(configured_roots)}" ;;
remove) remove_from "${roots:-$(configured_roots)}" ;;
esac
