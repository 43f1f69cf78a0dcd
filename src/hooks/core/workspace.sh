# shellcheck shell=sh
# A run that changes a libdir has a private directory in it, where it prepares what it then renames
# into place. The directory is also the lock, as busybox may have no flock and the libdir may be on
# NFS: a run goes ahead only when it finds no live workspace beside its own.

# Seconds after which a workspace counts as abandoned, whichever machine made it.
ABANDONED_AFTER=60

# Empties it from the inside, so that it cannot be swapped for a link half-way.
clear_workspace() {
	[ ! -L "$1" ] || return 1
	(enter "$libdir/$1" && rm -f ./libur_adapter_* "./$HIDDEN".*) 2>&- || return
	rmdir "$1" 2>&-
}

# A name for the runs whose process ids mean the same as ours. The host's name is not enough, as
# containers share it. Without /proc there is no telling, and this prints nothing.
process_scope() {
	{ read -r boot </proc/sys/kernel/random/boot_id; } 2>&- || return 0
	namespace=$(readlink /proc/self/ns/pid 2>&-) || return 0
	namespace=${namespace#*\[}
	printf '%s\n' "-${boot%%-*}-${namespace%]}"
}

is_abandoned() {
	run=${1#"$HIDDEN".run.}
	run=${run%.*}
	if [ -n "$scope" ] && [ "${run%.*}" = "$host" ]; then
		[ "${run##*.}" != $$ ] || return 0
		case $(kill -0 "${run##*.}" 2>&1) in *'No such process'*) return 0 ;; esac
	fi
	# Both times come from the file server's clock.
	theirs=$(stat -c %Y "$1" 2>&-) && ours=$(stat -c %Y "$workspace") || return 1
	[ $((ours > theirs ? ours - theirs : theirs - ours)) -gt "$ABANDONED_AFTER" ]
}

is_alone() {
	for other in "$HIDDEN".run.*; do
		[ "$other" != "$workspace" ] || continue
		is_abandoned "$other" || return 1
		clear_workspace "$other"
	done
	return 0
}

close_workspace() {
	[ -z "$workspace" ] || clear_workspace "$workspace"
	workspace=''
}

open_workspace() {
	need_tools cat chmod cp ln mktemp mv rm rmdir sleep sync uname
	scope=$(process_scope)
	host=$(uname -n | tr -cd 'A-Za-z0-9.-')$scope workspace='' round=0
	trap close_workspace EXIT
	trap 'exit 1' HUP INT TERM
	while :; do
		made=$(mktemp -d "$HIDDEN.run.$host.$$.XXXXXX" 2>&1) ||
			die "cannot write in $libdir (${made##*: })${WRITE_ADVICE-}"
		workspace=${made##*/}
		is_alone && return
		close_workspace
		round=$((round + 1))
		[ "$round" != 10 ] || complain "waiting for another run that is changing $libdir"
		[ "$round" -lt 600 ] || die "other runs keep changing $libdir; try again later"
		# Uneven pauses keep two runs from stepping back together for ever.
		sleep "0.$((($$ + round) * round % 7 + 2))" 2>&- || sleep 1
	done
}

# Runs a command inside the workspace, where the libdir is "..". To publish NAME it runs
# "mv NAME ..", which replaces a link of that name and never follows it.
in_workspace() {
	(enter "$libdir/$workspace" && is_private . && "$@") || give_up
}

# The program that failed has said why.
give_up() {
	die "could not finish in $libdir; remove the cause and try again"
}
