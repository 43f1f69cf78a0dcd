# shellcheck shell=sh
# Decides what a libdir needs, and changes nothing.

receipt_is_mine() {
	[ -z "$placer" ] || [ "$placer $placed_by" = "$PACKAGE $ORIGIN" ] || [ -n "$FORCE" ]
}

# A package succeeds its own installer, and anyone succeeds an adapter that the runtime outgrew.
may_take_over() {
	receipt_is_mine || [ "$placer $ORIGIN" = "$PACKAGE package" ] ||
		{ [ -n "$loader_release" ] && [ "$placed_for" != "$RELEASE" ]; }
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
	[ -f "$FILE" ] && links_to "$SONAME" "$FILE" && exists "$LINK_NAME" && view_is_complete
}

# Each planner sets $plan to keep, place, withdraw or nothing, and $reason to why no adapter of ours
# belongs here, where that is worth saying.
plan_removal() {
	plan=nothing reason=''
	load_receipt
	if ! receipt_is_mine; then
		reason="its adapter was placed by the $placed_by $placer"
	elif has_traces .; then
		plan=withdraw
	fi
}

plan_placement() {
	plan=nothing reason=$misfit foreign=''
	load_receipt
	if [ "$runtime" != fits ]; then
		if [ "${placer:-$PACKAGE}" = "$PACKAGE" ] && has_traces . && ! is_owned; then
			plan=withdraw
		fi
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
		! has_traces . || plan=withdraw
	elif [ -z "$foreign" ] && is_in_place; then
		plan=keep
	else
		plan=place
	fi
}

# look PLANNER: plans without the lock, which needs write access. What was read while another run
# changed the libdir may be half old and half new, so it is read again. If the planner fails, $plan
# is "unknown" and $trouble is what it said.
look() {
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		changed_at=$(stat -c %y .)
		trouble=$(
			"$1" 2>&1
			printf '\n%s' "$plan|$placer|${foreign-}|$reason"
		) || trouble=$trouble$NEWLINE'unknown|||'
		[ "$(stat -c %y .)" != "$changed_at" ] || break
	done
	seen=${trouble##*"$NEWLINE"} trouble=${trouble%"$NEWLINE"*}
	plan=${seen%%|*} seen=${seen#*|}
	placer=${seen%%|*} seen=${seen#*|}
	foreign=${seen%%|*} reason=${seen#*|}
}

die_unless_planned() {
	[ "$plan" = unknown ] || return 0
	printf '%s\n' "$trouble" >&2
	exit 1
}
