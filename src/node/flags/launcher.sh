#!/bin/sh
# Written by urpack flags. Starts the compiler, and adds the GPUs' flags to each command that builds
# SYCL. A link that gets no code for one of the GPUs says so. Other commands pass as they are.
compiler=@COMPILER@
site_flags=@TARGET_FLAGS@
runtime_libraries=@RUNTIME_LIBRARIES@

# No word that is split below holds a pattern that we mean.
set -f
newline='
'
# In an object, this starts the name of each section that holds the code for one target.
bundle=__CLANG_OFFLOAD_BUNDLE__

say() {
	printf 'oneapi-ur: %s\n' "$*" >&2
}

# with_lines TEXT COMMAND...: runs the command with each line as one more argument.
with_lines() {
	lines=$1
	shift
	IFS=$newline
	# shellcheck disable=SC2086 # split into lines
	set -- "$@" $lines
	unset IFS
	"$@"
}

# What the command asks for. Lists of paths have one on each line.
sycl='' links=yes device_only='' no_rdc='' no_default_libraries='' cannot_offload=''
own_targets='' own_archs='' inputs='' libraries='' directories='' hidden_directories=''
response_files='' previous='' linker_previous='' prefer=so
case $compiler in */dpcpp) sycl=yes ;; esac

read_words() {
	for word; do
		case $previous in
		-o | -MF | -MT | -MQ) word= ;;
		-L | -l) word=$previous$word ;;
		-Xlinker) word=-Wl,$word ;;
		esac
		previous=$word
		case $word in
		-fsycl) sycl=yes ;;
		-fno-sycl) sycl=no ;;
		-fsycl-device-only) device_only=yes links= ;;
		-c | -S | -E | -M | -MM | -fsyntax-only) links= ;;
		-r | -static | -static-pie) cannot_offload=yes ;;
		-nostdlib | -nodefaultlibs) no_default_libraries=yes ;;
		-fno-sycl-rdc | -fno-gpu-rdc) no_rdc=yes ;;
		-fsycl-rdc | -fgpu-rdc) no_rdc= ;;
		-fsycl-targets=*) own_targets=${word#*=} ;;
		*--offload-arch=* | *--cuda-gpu-arch=*) own_archs="$own_archs $word" ;;
		-Wl,*) with_lines "$(printf '%s\n' "${word#-Wl,}" | tr , '\n')" read_linker_words ;;
		-L?*) directories=$directories${word#-L}$newline ;;
		@*) read_response_file "${word#@}" ;;
		*) read_input "$word" ;;
		esac
	done
}

read_linker_words() {
	for part; do
		case $linker_previous in -L | -l) part=$linker_previous$part ;; esac
		linker_previous=$part
		case $part in
		-Bstatic) prefer=a ;;
		-Bdynamic) prefer=so ;;
		-L?*) hidden_directories=$hidden_directories${part#-L}$newline ;;
		*) read_input "$part" ;;
		esac
	done
}

read_input() {
	case $1 in
	-l:*.a) libraries="${libraries}a ${1#-l:}$newline" ;;
	-l?*) libraries="$libraries$prefer lib${1#-l}.a$newline" ;;
	*.o | *.a) [ ! -f "$1" ] || inputs=$inputs$1$newline ;;
	esac
}

# A pipe is left for the compiler to read. Words are only looked at, so quotes can simply go.
read_response_file() {
	case $newline$response_files in *"$newline$1$newline"*) return ;; esac
	response_files=$response_files$1$newline
	[ -f "$1" ] || return
	with_lines "$(LC_ALL=C grep -aoE "([^[:space:]\"'\\]|\\\\.|\"[^\"]*\"|'[^']*')+" <"$1" |
		tr -d "\"'\\\\")" read_words
}

# find_archive KIND NAME DIRECTORY...: adds the archive that -l means, unless it means a shared one.
find_archive() {
	kind=$1 name=$2
	shift 2
	for directory; do
		[ "$kind" = a ] || [ ! -f "$directory/${name%.a}.so" ] || return
		if [ -f "$directory/$name" ]; then
			inputs=$inputs$directory/$name$newline
			return
		fi
	done
}

find_archives() {
	search=$directories$hidden_directories$(printf '%s\n' "${LIBRARY_PATH-}" | tr : '\n')
	for library; do
		with_lines "$search" find_archive "${library%% *}" "${library#* }"
	done
}

# grep_files FILES OPTION PATTERN: each name in an object's tables counts as a line.
grep_files() {
	[ -z "$1" ] || with_lines "$1" env LC_ALL=C grep -azsHE "$2" -e "$3" --
}

# Was the GPU code linked in an earlier step, with -fsycl-link?
is_linked_already() {
	[ -n "$(grep_files "$sycl_inputs" -l '^__sycl_register_lib$')" ]
}

# runs_on GPU ARCH...: does a program with code for these architectures run on the GPU?
runs_on() {
	gpu=$1
	shift
	case $gpu:${1-} in
	sm_*:sm_*[0-9]) level=${gpu#sm_} && [ "${1#sm_}" -le "${level%[a-z]}" ] ;;
	sm_*:sm_*) [ "${1%[a-z]}" = "${gpu%[a-z]}" ] ;;
	*) case " $* " in *" $gpu "*) ;; *) false ;; esac ;;
	esac
}

# check_inputs TRIPLE ARCH: each SYCL object, also in an archive, must have code for the target.
check_inputs() {
	objects=$newline$(grep_files "$sycl_inputs" -c "^${bundle}host-")$newline
	grep_files "$sycl_inputs" -c "^${bundle}sycl-$1-$2(:|\$)" | while IFS= read -r count; do
		case $objects in *"$newline$count$newline"*) continue ;; esac
		say "${count%:*} has SYCL code that was not compiled for $2, so its kernels will not" \
			"run on that GPU; compile and link it with the same targets: -fsycl $site_flags"
	done
}

# check_link TRIPLE GPUS ARCH...: the link makes code for these architectures of one vendor.
check_link() {
	triple=$1 gpus=$2
	shift 2
	for arch; do
		runs_on "$arch" "$@" ||
			say "SYCL loads only the first NVIDIA target, $1, so this will not run on" \
				"$arch; name only the oldest GPU, whose code runs on the newer ones too"
		check_inputs "$triple" "$arch"
	done
	for each in $gpus; do
		runs_on "$each" "$@" || left_out="$left_out $each"
	done
}

# serve TRIPLE TARGET_PREFIX ARCHS GPUS PATH_FLAG: adds what the targets of one vendor need. ARCHS are
# the site's targets, and GPUS what they are meant to run on.
serve() {
	archs=
	for target in $(printf '%s\n' "$own_targets" | tr , ' '); do
		case $target in
		"$2"*) archs="$archs ${target#"$2"}" ;;
		"${1%%-*}"*) serve_triple "$target" "$3" ;;
		esac
	done
	[ -n "$own_targets" ] || archs=$3
	[ -z "$archs" ] || added="$added $5"
	# icpx 2025.3's <cmath> uses this macro for these GPUs, but only -fsycl-rdc defines it.
	[ -z "$archs" ] || [ -z "$no_rdc" ] || external='-DSYCL_EXTERNAL=__attribute__((sycl_device))'
	# shellcheck disable=SC2086 # several words
	[ -z "$links" ] || check_link "$1" "$4" $archs
}

# serve_triple TRIPLE ARCHS: a bare triple gets our architectures, unless the project gave it some.
serve_triple() {
	given=$(printf '%s\n' "$own_archs" | grep -oE "${2%%[0-9]*}[0-9][0-9a-z]*" | tr '\n' ' ')
	archs="$archs ${given:-$2}"
	[ -z "$given" ] || return
	for arch in $2; do
		added="$added -Xsycl-target-backend=$1 --offload-arch=$arch"
	done
}

read_words "$@"
added='' appended='' external='' left_out='' sycl_inputs=''
if [ -n "$links" ] && [ "$sycl" != no ]; then
	with_lines "$libraries" find_archives
	sycl_inputs=$(grep_files "$inputs" -l "^${bundle}sycl-")
fi

# libtool takes -fsycl off its links, and a project may link a SYCL library without it.
if [ -z "$sycl$cannot_offload" ] && [ -n "$sycl_inputs" ] && ! is_linked_already; then
	sycl=yes added=-fsycl
	[ -z "$no_default_libraries" ] || appended=$runtime_libraries
fi
[ -n "$sycl" ] || exec "$compiler" "$@"

# The module's way to reach a compiler that is started by its own path would only get in ours.
if [ -n "${CCC_OVERRIDE_OPTIONS-}" ]; then
	CCC_OVERRIDE_OPTIONS=$(printf '%s\n' "$CCC_OVERRIDE_OPTIONS" |
		sed 's|s/^-fsycl[$]/--config=[^ ]*||g')
fi
[ "$sycl" = yes ] || exec "$compiler" "$@"

if [ -z "$own_targets" ]; then
	# That option writes the code of one target, and cannot take several.
	[ -z "$device_only" ] || exec "$compiler" "$@"
	added="$added $site_flags"
fi
@SERVE_EACH@
[ -z "$left_out" ] ||
	say "-fsycl-targets=$own_targets${own_archs} leaves out$left_out, so this gets no code for" \
		"those GPUs; remove it, or write $site_flags"

if [ -n "$sycl_inputs" ]; then
	# icpx takes no GPU code from a library in a directory that only the linker was told of.
	appended=$(printf '%s' "$hidden_directories" | sed 's/^/-L/')$newline$appended
	# It warns of a step of its own for each archive, which would stop a link with -Werror.
	case $sycl_inputs$newline in *.a"$newline"*) added="$added -Wno-override-module" ;; esac
fi
# shellcheck disable=SC2086 # several words, none with a space
with_lines "$appended" exec "$compiler" $added $external "$@"
