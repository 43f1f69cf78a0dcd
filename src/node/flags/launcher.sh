#!/bin/sh
# Written by urpack flags. Starts the compiler, and adds the GPUs' flags to each command that has
# -fsycl. Other commands pass as they are, and so do targets that a project names itself.
compiler=@COMPILER@
targets=@TARGETS@

# No word that is split below holds a pattern that we mean.
set -f

sycl=
links=yes
device_only=
own_targets=
own_archs=

read_words() {
	for word; do
		case $word in
		-fsycl) sycl=yes ;;
		-fno-sycl) sycl= ;;
		-fsycl-device-only) device_only=yes links= ;;
		-c | -S | -E | -M | -MM | -fsyntax-only) links= ;;
		-fsycl-targets=*) own_targets=${word#*=} ;;
		*--offload-arch=* | *--cuda-gpu-arch=*) own_archs="$own_archs $word" ;;
		@*) read_response_file "${word#@}" ;;
		esac
	done
}

# A pipe is left for the compiler to read. Words are only looked at, so quotes can simply go.
read_response_file() {
	if [ -f "$1" ]; then
		# shellcheck disable=SC2046 # split into words
		read_words $(tr -d "\"'\r" <"$1" | sed 's/\(^\|[[:space:]]\)@/\1/g')
	fi
}

added=
offered=
served=

# serve TRIPLE TARGET_PREFIX ARCH PATH_FLAG: adds what the targets of one vendor need.
serve() {
	offered=yes
	wanted=
	for target in $(printf '%s\n' "${own_targets:-$targets}" | tr , ' '); do
		case $target in
		"$2"*) wanted=yes ;;
		"${1%%-*}"*)
			wanted=yes
			give_arch "$target" "$3"
			;;
		esac
	done
	if [ -n "$wanted" ]; then
		added="$added $4"
		served=yes
	fi
}

# give_arch TRIPLE ARCH: a bare triple gets our architecture, unless the project gave it one.
give_arch() {
	case $own_archs in
	*"=${2%%[0-9]*}"*) ;;
	*) added="$added -Xsycl-target-backend=$1 --offload-arch=$2" ;;
	esac
}

read_words "$@"
if [ -z "$sycl" ]; then
	exec "$compiler" "$@"
fi
if [ -z "$own_targets" ]; then
	# That option writes the code of one target, and cannot take several.
	[ -z "$device_only" ] || exec "$compiler" "$@"
	added=-fsycl-targets=$targets
fi
@SERVE_EACH@
if [ -n "$offered" ] && [ -z "$served" ] && [ -n "$links" ]; then
	echo "oneapi-ur: -fsycl-targets=$own_targets replaces $targets, so this gets no code for those GPUs" >&2
fi
# shellcheck disable=SC2086 # several words, none with a space
exec "$compiler" $added "$@"
