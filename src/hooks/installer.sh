#!/bin/sh
# Installs a Unified Runtime adapter for oneAPI; run it with --help. Made by urpack.
# A base64 tar.gz follows the script. It is only ever read through pipes, so no temporary directory
# is needed.

@PLACEMENT@

ARCHIVE_SHA256=@ARCHIVE_SHA256@
GLIBC_FLOOR=@GLIBC_FLOOR@
MODULE=@MODULE@
# What a prefix holds besides lib/.
PREFIX_FILES=@PREFIX_FILES@
# Where the adapter looks for its libraries, from its own directory; one a line.
SEARCH_PATH=@SEARCH_PATH@
ORIGIN=installer

usage() {
	printf '%s\n' "usage: sh ${0##*/} [OPTIONS]

Installs the $BACKEND adapter for oneAPI $RELEASE into the first place that has this release:
\$ONEAPI_ROOT, the runtime in use (an active conda environment or venv too), ~/intel/oneapi,
~/.local, the roots in $ROOTS_FILE, $DEFAULT_ROOT. It asks no questions.

  -i, --install-dir DIR, --oneapi-root DIR
                            this oneAPI root, compiler/$RELEASE directory or flat prefix; may repeat
      --prefix DIR          leave oneAPI alone: make a tree with an env script and modulefiles
  -u, --uninstall           remove what the same options installed
      --force               set a foreign adapter aside; --uninstall puts it back
      --dry-run             say what would be done
  -f, --extract-folder DIR  unpack the payload into DIR as well
  -x, --extract-only        only unpack it, by default into ./$PACKAGE
  -y, --yes                 accepted, and not needed
  -h, --help

Exit status: 0 done, 1 failed or no matching oneAPI, 2 wrong usage."
}

read_arguments() {
	action=install roots='' prefix='' folder=''
	while [ $# -gt 0 ]; do
		case $1 in
		--*=*)
			option=$1
			shift
			set -- "${option%%=*}" "${option#*=}" "$@"
			continue
			;;
		-[yux]?*)
			# Several letters after one dash.
			option=$1
			shift
			set -- "${option%"${option#??}"}" "-${option#??}" "$@"
			continue
			;;
		-i | --install-dir | --oneapi-root)
			take_directory "$@"
			shift
			roots=$roots$directory$NEWLINE NAMED_ROOTS=1
			;;
		--prefix)
			take_directory "$@"
			shift
			prefix=$directory
			;;
		-f | --extract-folder)
			take_directory "$@"
			shift
			folder=$directory
			;;
		-x | --extract-only) choose extract ;;
		-u | --uninstall) choose uninstall ;;
		--force) FORCE=1 ;;
		--dry-run) DRY_RUN=1 ;;
		-y | --yes) ;;
		-h | --help) usage && exit ;;
		*) die_of_usage "unknown argument '$1'" ;;
		esac
		shift
	done
	if [ -n "$prefix" ] && [ "$action" = extract ]; then
		die_of_usage "--extract-only goes with --extract-folder, not with --prefix"
	fi
}

choose() {
	[ "$action" = install ] || [ "$action" = "$1" ] ||
		die_of_usage "give one of --extract-only and --uninstall"
	action=$1
}

# The brackets keep the marker out of this script, for those who look for it with a plain grep.
print_archive() {
	sed '1,/^_[_]PAYLOAD_B64_BELOW_[_]$/d' "$self" | base64 -d
}

print_member() {
	print_archive | tar -xzOf - "$1"
}

print_payload() {
	print_member "lib/$FILE"
}

check_archive() {
	need_tools base64 gzip sed sha256sum tar
	case $0 in /*) self=$0 ;; *) self=$PWD/$0 ;; esac
	[ -f "$self" ] || die "the installer cannot run from a pipe; save it to a file first"
	[ "$(print_archive 2>&1 | sha256sum)" = "$ARCHIVE_SHA256  -" ] ||
		die "$0 is damaged or cut short: its payload has the wrong SHA-256;" \
			"download it again"
}

# Only a warning: the machine that installs into a shared tree may not be one that runs programs.
check_glibc() {
	[ -n "$GLIBC_FLOOR" ] || return 0
	glibc=$(getconf GNU_LIBC_VERSION 2>&-) || return 0
	older=$(printf '%s\n' "${glibc#* }" "$GLIBC_FLOOR" | sort -t. -k1,1n -k2,2n | head -n 1)
	[ "$older" = "$GLIBC_FLOOR" ] || complain "the adapter will not load here:" \
		"it needs glibc $GLIBC_FLOOR, and this machine has $older"
}

extract() {
	folder=${folder:-$PWD/$PACKAGE}
	if [ -n "$DRY_RUN" ]; then
		say "would unpack into $folder"
		return
	fi
	{ mkdir -p "$folder" && print_archive | (cd "$folder" && tar -xzof -); } ||
		die "could not unpack into $folder"
	say "unpacked into $folder"
}

# No hook takes the installer's adapter out when the runtime beside it is replaced.
withdraw_stale() {
	FORCE=''
	plan_without_lock plan_removal
	[ "$plan" = withdraw ] || return 0
	apply_plan plan_removal
	[ "$plan" != withdraw ] || report_withdrawal ", whose runtime has changed"
}

libdir_takes_adapter() {
	if libdir_fits; then
		# With a prefix, this libdir gets no second visit.
		if [ -n "$prefix" ]; then
			report_doubt
			check_libraries
		fi
		return 0
	fi
	if [ "$runtime" = misfit ] && [ -z "$prefix" ]; then
		withdraw_stale
	fi
	exit "$NOTHING_HERE"
}

need_runtime() {
	first_libdir libdir_takes_adapter "$1" ||
		die "no oneAPI $RELEASE runtime in $(describe_roots "$1");" \
			"name its root with --oneapi-root, or get the installer for your release"
}

note_if_found() {
	[ ! -e "$libdir/$2/$1" ] || found=1
}

# warn_if_off_the_path LIBRARY DIRECTORY: setvars.sh adds the directory, but a module may not.
warn_if_off_the_path() {
	found=''
	each_line ".$NEWLINE$SEARCH_PATH" note_if_found "$1"
	[ -z "$2" ] || [ -n "$found" ] || is_on_machine "$1" ||
		complain "the adapter finds $1 only with $2 on LD_LIBRARY_PATH;" \
			"if your oneAPI module leaves that out, add it there, or install with --prefix"
}

# In the workspace. With the record of its root, oneapi-ur needs no oneAPI to be loaded.
prepare_node_program() {
	mkdir "$NODE_HOME" && cd "$NODE_HOME" || return
	print_archive | tar -xzof - bin/oneapi-ur lib/oneapi-ur || return
	printf '%s\n' "${libdir%/*}" >"$ROOT_RECORD" && sync bin/* lib/*/* "$ROOT_RECORD"
}

node_program_is_current() {
	is_plain_file "$NODE_HOME/bin/oneapi-ur" && hash_file "$NODE_HOME/bin/oneapi-ur" &&
		[ "$(print_member bin/oneapi-ur | sha256sum)" = "$sum  -" ]
}

link_node_program() {
	(enter "${libdir%/*}/bin" && ! exists oneapi-ur && ln -s "$(node_link_target)" .) 2>&-
	program=$libdir/$NODE_HOME/bin/oneapi-ur
	! links_to ../bin/oneapi-ur "$(node_link_target)" || program=${libdir%/*}/bin/oneapi-ur
}

add_node_program() {
	case " $PREFIX_FILES " in *' bin/oneapi-ur '*) ;; *) return 0 ;; esac
	if ! node_program_is_current; then
		# An adapter that is in place needs no write access.
		[ -w . ] || return 0
		open_workspace
		exists "$RECEIPT" || die "another run has just removed the adapter from $libdir"
		in_workspace prepare_node_program
		remove_node_home "$libdir" || give_up
		in_workspace publish "$NODE_HOME"
		close_workspace
	fi
	link_node_program
	[ "$BACKEND" = opencl ] || say "to check the GPU, run $(quoted "$program") doctor"
}

install_in_libdir() {
	sync_libdir
	if [ -n "$UMF_SONAME" ]; then
		warn_if_off_the_path "$UMF_SONAME" "$(umf_directory "$libdir")"
		! needs_hwloc || warn_if_off_the_path "$HWLOC_SONAME" "$(hwloc_directory "$libdir")"
	fi
	[ -n "$DRY_RUN" ] || add_node_program
}

install() {
	[ -z "$folder" ] || extract
	if [ -n "$roots" ]; then
		each_line "$roots" need_runtime
	else
		need_runtime "$(usual_roots)"
	fi
	check_glibc
	if [ -n "$prefix" ]; then
		install_prefix
		return
	fi
	WRITE_ADVICE="; run this as the directory's owner, or give --prefix DIR"
	visit_roots install_in_libdir "${roots:-$found_root}"
	all_went_well
}

libdir_has_installers_files() {
	plan_without_lock plan_removal
	[ "$plan" = withdraw ] || exit "$NOTHING_HERE"
}

uninstall() {
	if [ -n "$prefix" ]; then
		uninstall_prefix
	elif [ -z "$roots" ] && first_libdir libdir_has_installers_files "$(usual_roots)"; then
		remove_from "$found_root"
	else
		remove_from "${roots:-$(usual_roots)}"
	fi
}

@PREFIX_FUNCTIONS@

read_arguments "$@"
[ "$action" = uninstall ] || check_archive
"$action"
