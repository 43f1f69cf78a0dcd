# shellcheck shell=sh
# Whether the runtime of a libdir can take the adapter: what src/lib/oneapi/fit.c answers from files.

# Whether the adapter has a guard, and was built knowing the slots of Intel's loader; a guarded one's
# functions; and a table's name for each slot that it keeps for a function that it lacks.
@FIT_SETTINGS@

# Sets $loader_tables, $loader_machine and $loader_release, which is empty unless Intel's compiler
# signed the file.
read_loader() {
	# busybox's grep stops at a NUL, and is slow with expressions. The last line proves that all
	# was read: a failure must not look like a runtime that no longer fits.
	marks=$({ tr '\000' '\n' <"$1" && printf '\nreadToTheEnd\n'; } |
		grep -aF -e ProcAddrTable -e 'C++ Compiler 2' -e readToTheEnd |
		grep -aoE -e 'urGet[A-Za-z0-9]{1,40}ProcAddrTable' -e readToTheEnd \
			-e 'oneAPI DPC\+\+/C\+\+ Compiler [0-9]{4}\.[0-9]{1,2}')
	case $marks in *readToTheEnd) ;; *) die "cannot read $1" ;; esac
	loader_machine=$(od -An -j18 -N1 -tu1 "$1") || die "cannot read $1"
	loader_release='' loader_tables=''
	for mark in $marks; do
		case $mark in
		urGet*)
			mark=${mark#urGet}
			loader_tables="$loader_tables ${mark%ProcAddrTable}"
			;;
		[0-9]*) loader_release=${loader_release:-$mark} ;;
		esac
	done
}

# Whether each word of the first list is in the second.
all_among() {
	for word in $1; do
		case " $2 " in *" $word "*) ;; *) return 1 ;; esac
	done
}

# Sets $loader_functions to those that have a slot.
read_loader_functions() {
	marks=$({ tr -s '\000' '\n' <"$1" && printf '\nurReadToTheEnd\n'; } | grep -aF ur |
		grep -axE 'ur[A-Z][A-Za-z0-9]{1,80}' | tr '\n' ' ')
	case $marks in *'urReadToTheEnd ') ;; *) die "cannot read $1" ;; esac
	loader_functions=''
	for mark in $marks; do
		case $mark in
		urGet* | urPrint* | urLoader* | urDeviceGetSelected | urReadToTheEnd) ;;
		*) case "$loader_functions " in
			*" $mark "*) ;;
			*) loader_functions="$loader_functions $mark" ;;
			esac ;;
		esac
	done
}

# Sets $home to the table that a function belongs in by its name; false if there is none.
find_home() {
	home=''
	for table in $TABLES; do
		case $1:$table in
		"ur${table%Exp}"*Exp:*Exp) ;;
		*Exp:* | *Exp) continue ;;
		"ur$table"*) ;;
		*) continue ;;
		esac
		[ ${#table} -le ${#home} ] || home=$table
	done
	[ -n "$home" ]
}

# The guard fits an experimental table to a loader that has fewer functions, but cannot know where
# one that is new to it lies.
compare_functions() {
	all_among "$CORE_FUNCTIONS" "$loader_functions" ||
		misfit="its loader lacks functions of this adapter for oneAPI $RELEASE"
	open_slots=$NEWLINE$OPEN_SLOTS$NEWLINE
	for name in $loader_functions; do
		case $NEWLINE$CORE_FUNCTIONS$NEWLINE$EXPERIMENTAL_FUNCTIONS$NEWLINE in
		*"$NEWLINE$name$NEWLINE"*) continue ;;
		esac
		find_home "$name" || continue
		case $home:$open_slots in
		*Exp:*"$NEWLINE$home$NEWLINE"*)
			open_slots=${open_slots%%"$NEWLINE$home$NEWLINE"*}$NEWLINE${open_slots#*"$NEWLINE$home$NEWLINE"}
			;;
		*Exp:*) doubt="its loader has $name, so the adapter leaves the table $home empty" ;;
		*) misfit="its loader has $name, unlike this adapter for oneAPI $RELEASE" ;;
		esac
	done
}

inspect_for_guarded() {
	read_loader_functions "$1"
	if [ -z "$loader_functions" ]; then
		doubt="its loader does not show its functions; the adapter checks them when it is opened"
		return
	fi
	if [ -n "$signature" ] && [ -z "$VERIFIED" ]; then
		doubt="the adapter was built without knowing the slots of Intel's loader;"
		doubt="$doubt it checks them when it is opened"
	fi
	compare_functions
}

inspect_for_unguarded() {
	if [ "$LOADER_MAKER" = intel ] && [ -z "$signature" ]; then
		misfit="its loader is not Intel's build, and this adapter fits only that;"
		misfit="$misfit if the loader was copied over, reinstall oneAPI's runtime,"
		misfit="$misfit else build with --oneapi-root"
	elif [ "$LOADER_MAKER" = open-source ] && [ -n "$signature" ]; then
		misfit="its loader is Intel's build, and this adapter was made for an open-source one"
	elif [ -z "$VERIFIED" ]; then
		doubt="the adapter has no guard, and was never held against this loader's slots;"
		doubt="$doubt run 'oneapi-ur doctor'"
	fi
}

# Sets $runtime to absent, fits or misfit, and $misfit to the reason for the last. $doubt says why
# it cannot vouch for one that it lets pass.
inspect_runtime() {
	runtime=absent misfit='' doubt=''
	resolve "$libdir" "$LOADER" || return 0
	[ -f "$resolved" ] || return 0
	read_loader "$resolved"
	signature=$loader_release
	if [ "$libdir_path" = "$VERSIONED_LIBDIR" ]; then
		loader_release=${signature:-$RELEASE}
	fi
	if [ "${loader_release:-$RELEASE}" != "$RELEASE" ]; then
		misfit="its runtime is oneAPI $loader_release, not $RELEASE"
	elif ! all_among "$TABLES" "$loader_tables" || ! all_among "$loader_tables" "$TABLES"; then
		misfit="its loader has other function tables than this adapter for oneAPI $RELEASE"
	elif [ "${loader_machine##* }" != "$ELF_MACHINE" ]; then
		misfit="its runtime is for another processor than this adapter"
	elif [ -n "$GUARDED" ]; then
		inspect_for_guarded "$resolved"
	else
		inspect_for_unguarded
	fi
	runtime=fits
	[ -z "$misfit" ] || runtime=misfit doubt=''
}
