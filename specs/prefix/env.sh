# shellcheck shell=sh
# Source this to let SYCL programs find the adapter, and to put oneapi-ur on PATH. With no oneAPI
# loaded, it also adds oneAPI's libraries, compiler and sycl-ls. It changes nothing, and fails, if
# the oneAPI in use is another release than the adapter's. Made by urpack.

oneapi_ur_load() {
	if [ -n "${BASH_VERSION-}" ]; then
		eval 'ONEAPI_UR_PREFIX=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")'
	elif [ -n "${ZSH_VERSION-}" ]; then
		eval 'ONEAPI_UR_PREFIX=${${(%):-%x}:A:h}'
	elif [ -z "${ONEAPI_UR_PREFIX-}" ]; then
		echo "env.sh: under this shell, set ONEAPI_UR_PREFIX to its directory first" >&2
		return 1
	fi
	set -- "$ONEAPI_UR_PREFIX"/@HELPER@ "$ONEAPI_UR_PREFIX/bin"
	unset ONEAPI_UR_PREFIX
	oneapi_ur_paths=$("$1") || return
	case $oneapi_ur_paths in
	*\;*) export PATH="${PATH:+$PATH:}${oneapi_ur_paths#*;}" ;;
	esac
	oneapi_ur_paths=${oneapi_ur_paths%;*}
	case :${LD_LIBRARY_PATH-}: in
	*":$oneapi_ur_paths:"*) ;;
	*) export LD_LIBRARY_PATH="$oneapi_ur_paths${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" ;;
	esac
	[ -x "$2/oneapi-ur" ] || return 0
	case :$PATH: in
	*":$2:"*) ;;
	*) export PATH="$2${PATH:+:$PATH}" ;;
	esac
}

if oneapi_ur_load; then
	unset -f oneapi_ur_load
	unset oneapi_ur_paths
else
	unset -f oneapi_ur_load
	false
fi
