# shellcheck shell=sh
# Paths as the machine in $SYSTEM reads them, and whether their links can be trusted.

# Whether nobody but root and ourselves can change a directory.
is_private() {
	case $(stat -c '%u %A' "$1/") in
	*\ d????w* | *\ d???????w*) return 1 ;;
	"0 "* | "$(id -u) "*) return 0 ;;
	esac
	return 1
}

# resolve BASE PATH: sets $resolved to the place that PATH names below BASE, free of links. An
# absolute link stays within $SYSTEM. $doubted lists the owners of the links on the way that another
# user could have planted.
resolve() {
	resolved=$1 rest=$2/ doubted='' hops=0
	while [ -n "$rest" ]; do
		part=${rest%%/*} rest=${rest#*/}
		if [ "$part" = .. ]; then
			[ "$resolved" = "$SYSTEM" ] || resolved=${resolved%/*}
		elif [ -z "$part" ] || [ "$part" = . ]; then
			continue
		elif [ -L "$resolved/$part" ]; then
			hops=$((hops + 1))
			[ "$hops" -le 40 ] || return 1
			read_link "$resolved/$part"
			is_private "$resolved" ||
				doubted="$doubted $(stat -c %u "$resolved/$part" || echo unknown)"
			case $linked in /*) resolved=$SYSTEM ;; esac
			rest=$linked/$rest
		else
			resolved=$resolved/$part
		fi
	done
	[ -e "${resolved:-/}" ]
}

# Changes to a resolved directory, unless a link has appeared on the way since. From then on all
# names are relative, so no later change to the path can lead us elsewhere.
enter() {
	cd -P "$1" && [ "$PWD" = "$1" ]
}

# Whether a directory that we may not enter, $barrier, hides what is in or below a resolved path.
# It tries the directory: on a share that squashes root, the mode does not tell.
is_barred() {
	barrier=$1
	while [ -n "$barrier" ] && ! exists "$barrier"; do
		barrier=${barrier%/*}
	done
	[ -d "$barrier" ] && [ ! -e "$barrier/." ]
}

# Makes $SYSTEM stand for a directory.
use_system_root() {
	SYSTEM=$(cd -P "$1" && pwd -P) || die "cannot enter $1"
	SYSTEM=${SYSTEM%/}
}
