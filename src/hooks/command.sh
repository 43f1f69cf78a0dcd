#!/bin/sh
# Places a Unified Runtime adapter in the oneAPI trees of this machine. Made by urpack.

@PLACEMENT@

@OWN_PARTS@

usage() {
	printf '%s\n' "usage: $PACKAGE sync|status|check|remove [OPTIONS]

  sync     copy the $BACKEND adapter into each oneAPI $RELEASE runtime, and out of any other
  status   say where it is in place; change nothing
  check    as status, and fail if any installed release of oneAPI has no adapter
  remove   take it out again, until the next sync
  announce for hooks: name the packages that other releases lack, once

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
			roots=$roots$directory$NEWLINE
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
	printf '%s' "$asked" | while IFS= read -r libdir; do
		case $visited in *"$libdir$NEWLINE"*) continue ;; esac
		[ ! -e "$libdir/$RECEIPT" ] ||
			complain "upgrades and removal reach $libdir only once its root" \
				"is in $ROOTS_FILE"
	done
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
	tell_what_to_install "$(lacking_in "$1" 2>&-)"
	all_went_well
}

check_roots() {
	visit_roots status_of_libdir "$1"
	found_none "$1" "install it, or list its root in $ROOTS_FILE"
	check_every_release "$1" && all_went_well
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
