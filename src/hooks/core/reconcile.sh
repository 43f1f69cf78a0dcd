# shellcheck shell=sh
# Plans what a libdir needs, carries that out, and reports it in one line.

receipt_is_mine() {
	[ -z "$placer" ] || [ "$placer $placed_by" = "$PACKAGE $ORIGIN" ] || [ -n "$FORCE" ]
}

# A package takes over from its own installer. Anyone does from an adapter for another release, and
# from an installer whose adapter is gone, as after "pip uninstall".
may_take_over() {
	if receipt_is_mine || [ "$placer $ORIGIN" = "$PACKAGE package" ]; then
		return 0
	fi
	[ -n "$runtime_release" ] || return 1
	[ "$placed_for" != "$RELEASE" ] || { [ "$placed_by" = installer ] && ! exists "$SONAME"; }
}

# With --layout owned the files are the package manager's, even while it swaps layouts.
is_owned() {
	[ "$placed_by" = owning-package ] && [ -z "$FORCE" ]
}

is_in_place() {
	[ "$placer $placed_by $file $sha256" = "$PACKAGE $ORIGIN $FILE $SHA256" ] || return 1
	for held in $claims; do
		[ "$held" = "$SHA256:$FILE" ] || return 1
	done
	owns "$FILE" && [ "$sum" = "$SHA256" ] || return 1
	links_to "$SONAME" "$FILE" && exists "$LINK_NAME" && view_is_complete
}

# Sets $replaced to a name of ours under which someone has put another file.
plan_withdrawal() {
	plan=withdraw
	is_ours_to_replace "$SONAME" || replaced=$SONAME
	case "$claims " in *":$file "*) is_ours_to_replace "$file" || replaced=$file ;; esac
}

# Each planner sets $plan to keep, place, withdraw or nothing, and $reason to why no adapter of ours
# belongs here, where that is worth saying.
plan_removal() {
	plan=nothing reason='' replaced=''
	load_receipt
	if ! receipt_is_mine; then
		reason="its adapter was placed by the $placed_by $placer"
	elif has_our_files .; then
		plan_withdrawal
	fi
}

plan_placement() {
	plan=nothing reason=$misfit foreign='' replaced=''
	load_receipt
	if [ "$runtime" != fits ]; then
		if [ "${placer:-$PACKAGE}" = "$PACKAGE" ] && has_our_files . && ! is_owned; then
			plan_withdrawal
		fi
		return
	fi
	if is_from_pip; then
		reason="pip installed its adapter; to use this one, run 'pip uninstall $wheel' first"
		! has_our_files . || ! may_take_over || plan_withdrawal
		return
	fi
	if is_owned || ! may_take_over; then
		reason="its adapter was placed by the $placed_by $placer; --force replaces it"
		return
	fi
	is_ours_to_replace "$SONAME" || foreign=$SONAME
	is_ours_to_replace "$FILE" || foreign=$FILE
	if [ -n "$foreign" ] && [ -z "$FORCE" ]; then
		reason="$foreign there is not ours; --force sets it aside until removal"
		! has_our_files . || plan_withdrawal
	elif [ -z "$foreign" ] && is_in_place; then
		plan=keep
	else
		plan=place
	fi
}

# plan_without_lock PLANNER: the lock needs write access. What was read while another run changed
# the libdir may be half old and half new, so it is read again. If the planner fails, $plan is
# "unknown" and $trouble is what it said.
plan_without_lock() {
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		changed_at=$(stat -c %y .)
		trouble=$(
			"$1" 2>&1
			printf '\n%s' "$plan|$placer|${foreign-}|$replaced|$reason"
		) || trouble=$trouble$NEWLINE'unknown||||'
		[ "$(stat -c %y .)" != "$changed_at" ] || break
	done
	seen=${trouble##*"$NEWLINE"} trouble=${trouble%"$NEWLINE"*}
	plan=${seen%%|*} seen=${seen#*|}
	placer=${seen%%|*} seen=${seen#*|}
	foreign=${seen%%|*} seen=${seen#*|}
	replaced=${seen%%|*} reason=${seen#*|}
}

die_unless_planned() {
	[ "$plan" = unknown ] || return 0
	printf '%s\n' "$trouble" >&2
	exit 1
}

needs_lock() {
	[ -z "$DRY_RUN" ] || return 1
	case $plan in place | withdraw) return 0 ;; esac
	# If the directory is read-only, skip the lock and the clean-up.
	[ -w . ] || return 1
	# What looks damaged may be another run's work, and a killed run leaves its workspace.
	set -- "$HIDDEN".run.*
	[ "$plan" = unknown ] || exists "$1"
}

# apply_plan PLANNER: plans again once no other run can interfere.
apply_plan() {
	find_view
	plan_without_lock "$1"
	if ! needs_lock; then
		die_unless_planned
		return
	fi
	if ! try_workspace; then
		# With nothing to change, the lock was wanted only to clean up.
		case $plan in keep | nothing) return ;; esac
		die_of_lock
	fi
	"$1"
	case $plan in place | withdraw) "$plan" ;; esac
	close_workspace
	has_runtime_files "$libdir" || remove_empty_directories
}

# Whether a run that had nothing to change still leaves a runtime of our release with no adapter.
leaves_no_adapter() {
	[ "$plan" = nothing ] && [ "${runtime_release:-$RELEASE}" = "$RELEASE" ] && ! exists "$SONAME"
}

# report_withdrawal SUFFIX: the receipt always goes, but a file that no longer matches it stays.
report_withdrawal() {
	[ -n "$placer" ] || return 0
	case ${replaced:+left}$DRY_RUN in
	left*) say "leaves $replaced in $libdir, which is not the file that was placed there" ;;
	'') say "removed from $libdir$1" ;;
	*) say "would remove from $libdir$1" ;;
	esac
}

report() {
	case $plan in
	place | withdraw) ;;
	*) [ -z "$QUIET" ] || leaves_no_adapter || return 0 ;;
	esac
	case $plan$DRY_RUN in
	keep*) say "already in place in $libdir" ;;
	place) say "placed $FILE in $libdir${foreign:+, and set the adapter that was there aside}" ;;
	place?*) say "would place $FILE in $libdir" ;;
	withdraw*) report_withdrawal '' ;;
	esac
	[ -z "$reason" ] || complain "skipped $libdir: $reason"
	case $plan in
	keep | place)
		report_doubt
		check_libraries || true
		;;
	esac
}

report_doubt() {
	[ -z "${doubt-}" ] || complain "$libdir: $doubt"
}

# Exits from the visit of a libdir with the status for its plan.
exit_with_plan() {
	[ -z "$reason" ] || exit "$LEFT_ALONE"
	case $plan in withdraw | nothing) exit "$NOTHING_HERE" ;; esac
	if view_is_foreign && [ "$plan$DRY_RUN" != place1 ]; then
		die "programs that use $view still get the other $SONAME there; remove that one"
	fi
}

sync_libdir() {
	inspect_runtime
	apply_plan plan_placement
	report
	exit_with_plan
}

status_of_libdir() {
	inspect_runtime
	find_view
	plan_without_lock plan_placement
	die_unless_planned
	case $plan in
	keep)
		# A loader with no libsycl may be given its libraries when its programs start.
		check_libraries || [ -z "$libsycl" ] || exit 1
		say "in place in $libdir"
		report_doubt
		;;
	place) die "corrupt, missing or out of date in $libdir; run '$PACKAGE sync'" ;;
	withdraw) die "out of place in $libdir: ${reason:-oneAPI is gone}; run '$PACKAGE sync'" ;;
	*) report ;;
	esac
	exit_with_plan
}

remove_from_libdir() {
	apply_plan plan_removal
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
