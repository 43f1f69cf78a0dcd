# shellcheck shell=sh
# A run that changes a libdir has a private directory in it, where it prepares what it then renames
# into place. The directory is also the lock, as busybox may have no flock and the libdir may be on
# NFS: a run goes ahead only when it finds no live workspace beside its own.

# Seconds for which a run waits for a workspace that does not change. It then fails: a lock is only
# ever taken from a process that is known to have ended.
PATIENCE=60

# Empties it from the inside, so that it cannot be swapped for a link half-way.
clear_workspace() {
	[ ! -L "$1" ] || return 1
	remove_node_home "$libdir/$1" 2>&- || return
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

# Sets $age to the seconds since a workspace changed. Both times come from the file server's clock.
find_age() {
	theirs=$(stat -c %Y "$1" 2>&-) && ours=$(stat -c %Y "$workspace") || return 1
	age=$((ours - theirs))
}

has_ended() {
	[ "$1" != "$pid" ] || return 0
	case $(kill -0 "$1" 2>&1) in *'No such process'*) return 0 ;; esac
	# A container may have no init that reaps it.
	grep -qs '^State:.Z' "/proc/$1/status"
}

is_abandoned() {
	run=${1#"$HIDDEN".run.}
	run=${run%.*}
	[ -n "$scope" ] || return 1
	case ${run%.*} in
	"$host$scope") has_ended "${run##*.}" ;;
	"$host" | "$host"-????????-[0-9]*)
		# It is this machine's, and ended if it is older than this boot.
		find_age "$1" && read -r uptime _ </proc/uptime && [ "$age" -gt "${uptime%.*}" ]
		;;
	*) return 1 ;;
	esac
}

# Clears the workspaces of runs that have ended. Sets $other to one that remains, if any.
is_alone() {
	for other in "$HIDDEN".run.*; do
		if [ "$other" = "$workspace" ] || [ -L "$other" ] || [ ! -d "$other" ]; then
			continue
		fi
		is_abandoned "$other" || return 1
		clear_workspace "$other"
	done
	return 0
}

close_workspace() {
	[ -z "$workspace" ] || clear_workspace "$workspace"
	workspace=''
}

# False if another run keeps the lock for too long.
try_workspace() {
	need_tools cat chmod cp ln mktemp mv rm rmdir sleep sync uname
	scope=$(process_scope) host=$(uname -n | tr -cd 'A-Za-z0-9.-') workspace='' round=0
	# Not $$: this subshell would go on if the script's first process were killed.
	pid=$(exec /bin/sh -c 'echo "$PPID"') || die "cannot run /bin/sh"
	trap close_workspace EXIT
	trap 'exit 1' HUP INT TERM
	while :; do
		made=$(mktemp -d "$HIDDEN.run.$host$scope.$pid.XXXXXX" 2>&1) ||
			die "cannot write in $libdir (${made##*: })${WRITE_ADVICE-}"
		workspace=${made##*[/"$NEWLINE"]}
		is_alone && return
		find_age "$other" || age=0
		close_workspace
		round=$((round + 1))
		[ "$age" -le "$PATIENCE" ] && [ "$round" -lt 600 ] || return 1
		[ "$round" != 10 ] || complain "waiting for another run that is changing $libdir"
		# Uneven pauses keep two runs from stepping back together for ever.
		sleep "0.$(((pid + round) * round % 7 + 2))" 2>&- || sleep 1
	done
}

die_of_lock() {
	run=${other#"$HIDDEN".run.}
	run=${run%.*}
	die "process ${run##*.} of ${run%.*} holds the lock on $libdir;" \
		"try again when it has ended, or if it is gone, remove $libdir/$other"
}

open_workspace() {
	try_workspace || die_of_lock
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
