# shellcheck shell=sh
# Carries out the plan for each libdir, and says so in one line.

needs_lock() {
	[ -z "$DRY_RUN" ] || return 1
	case $plan in place | withdraw) return 0 ;; esac
	# A client of a read-only share lives with the rest.
	[ -w . ] || return 1
	# What looks damaged may be another run's work, and a killed run leaves its workspace.
	set -- "$HIDDEN".run.*
	[ "$plan" = unknown ] || exists "$1"
}

# carry_out PLANNER: plans again once no other run can interfere.
carry_out() {
	find_view
	look "$1"
	if ! needs_lock; then
		die_unless_planned
		return
	fi
	open_workspace
	"$1"
	case $plan in place | withdraw) "$plan" ;; esac
	close_workspace
	exists "$LOADER" || prune
}

# Whether a run that had nothing to change still leaves a runtime of our release with no adapter.
leaves_a_gap() {
	[ "$plan" = nothing ] && [ "${loader_release:-$RELEASE}" = "$RELEASE" ] && ! exists "$SONAME"
}

report() {
	case $plan in
	place | withdraw) ;;
	*) [ -z "$QUIET" ] || leaves_a_gap || return 0 ;;
	esac
	case $plan$DRY_RUN in
	keep*) say "already in place in $libdir" ;;
	place) say "placed $FILE in $libdir${foreign:+, and set the adapter that was there aside}" ;;
	place?*) say "would place $FILE in $libdir" ;;
	withdraw) [ -z "$placer" ] || say "removed from $libdir" ;;
	withdraw?*) [ -z "$placer" ] || say "would remove from $libdir" ;;
	esac
	[ -z "$reason" ] || complain "skipped $libdir: $reason"
	case $plan in keep | place) voice_doubt ;; esac
}

# inspect_runtime lets pass what it cannot vouch for.
voice_doubt() {
	[ -z "${doubt-}" ] || complain "$libdir: $doubt"
}

# Ends the visit of a libdir that wants the adapter with the status for its plan.
conclude() {
	[ -z "$reason" ] || exit "$LEFT_ALONE"
	case $plan in withdraw | nothing) exit "$NOTHING_HERE" ;; esac
	if view_is_foreign && [ "$plan$DRY_RUN" != place1 ]; then
		die "programs that use $view still get the other $SONAME there; remove that one"
	fi
}

sync_libdir() {
	inspect_runtime
	carry_out plan_placement
	report
	conclude
}

status_of_libdir() {
	inspect_runtime
	find_view
	look plan_placement
	die_unless_planned
	case $plan in
	keep)
		check_umf || exit 1
		say "in place in $libdir"
		voice_doubt
		;;
	place) die "missing or out of date in $libdir; run '$PACKAGE sync'" ;;
	withdraw) die "out of place in $libdir: ${reason:-oneAPI is gone}; run '$PACKAGE sync'" ;;
	*) report ;;
	esac
	conclude
}

remove_from_libdir() {
	carry_out plan_removal
	report
	if [ "$plan" != withdraw ] || [ -z "$placer" ]; then
		exit "$NOTHING_HERE"
	fi
}

# remove_from ROOTS
remove_from() {
	visit_roots remove_from_libdir "$1"
	[ "$failed" = 0 ] || return 1
	[ "$succeeded" != 0 ] || say "nothing to remove in $(describe_roots "$1")"
}

# found_none ROOTS ADVICE: explains a visit in which no libdir had anything to say.
found_none() {
	[ $((succeeded + failed + left_alone)) != 0 ] ||
		complain "no oneAPI $RELEASE runtime in $(describe_roots "$1"); $2"
}

all_went_well() {
	[ "$succeeded" != 0 ] && [ "$failed" = 0 ]
}
