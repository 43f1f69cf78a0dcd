# shellcheck shell=sh
# The two changes to a libdir, place and withdraw, made from inside it with the workspace open.
# After each step the loader finds a whole adapter or none, and the next run can carry on.

# In Intel's unified layout ROOT/YYYY.N/lib, the view, holds a link for each library of the libdir.
# Without links there, sycl-ls finds the adapter and users' programs do not.
VIEW=@VIEW@
VIEW_TARGET=@VIEW_TARGET@

# Where in a libdir the installers of all backends keep oneapi-ur. The runtime's bin links to it.
NODE_HOME=.oneapi-ur

# Sets $view, which is empty where there is none, and $view_target, the libdir as seen from it.
find_view() {
	view=''
	[ "$libdir_path" = "$VERSIONED_LIBDIR" ] || return 0
	resolve "$tree" "$VIEW"
	! is_inaccessible "$resolved" || die "cannot enter $inaccessible; run this as a user who can"
	if [ ! -d "$resolved" ] || [ "$resolved" = "$libdir" ]; then
		return 0
	fi
	if left_tree; then
		complain_of_link "$VIEW"
		return
	fi
	view=$resolved view_target=$VIEW_TARGET
	[ "$view" = "$tree/$VIEW" ] || view_target=${libdir#"$SYSTEM"}
}

view_is_complete() {
	[ -n "$view" ] || return 0
	exists "$view/$FILE" && exists "$view/$SONAME" && exists "$view/$LINK_NAME"
}

# Whether the view gives programs some other adapter than the libdir's.
view_is_foreign() {
	[ -n "$view" ] && exists "$view/$SONAME" && resolve "$view" "$SONAME" &&
		[ "$resolved" != "$libdir/$FILE" ]
}

link_view() (
	[ -n "$view" ] || exit 0
	enter "$view" || exit
	for name in "$FILE" "$SONAME" "$LINK_NAME"; do
		exists "$name" || ln -s "$view_target/$name" . || exit
	done
)

# unlink_view all|dangling: only ever links such as we make.
unlink_view() (
	[ -n "$view" ] || exit 0
	enter "$view" || exit
	for name in "$LINK_NAME"*; do
		links_to "$name" "$view_target/$name" || continue
		if [ "$1" = dangling ]; then
			[ ! -e "$libdir/$name" ] || continue
			# This one will lead to the foreign adapter again when that is put back.
			if exists "$libdir/$ASIDE$name" && has_runtime_files "$libdir"; then
				continue
			fi
		fi
		rm -f "$name" || exit
	done
)

# In the workspace: gives a file or link of the libdir a second name there, replacing what has it.
duplicate() {
	# shellcheck disable=SC3013 # dash and busybox have -ef, and so has POSIX since 2024
	if [ -L "../$1" ]; then
		cp -pP "../$1" "$2" || return
	elif [ ! -L "../$2" ] && [ "../$1" -ef "../$2" ]; then
		return 0
	else
		ln "../$1" "$2" 2>&- || cp -pP "../$1" "$2" || return
	fi
	mv -f "$2" ..
}

# Half-way through setting aside or putting back, our link leads to the foreign file.
is_stand_in() {
	is_ours_to_replace "$1" || links_to "$1" "$FILE"
}

set_foreign_aside() {
	for name in "$LINK_NAME" "$SONAME" "$FILE"; do
		exists "$name" || continue
		# A link that looks like ours serves the foreign adapter, and comes back with it.
		if ! is_stand_in "$name" || { [ -L "$name" ] && ! exists "$ASIDE$name"; }; then
			in_workspace duplicate "$name" "$ASIDE$name"
		fi
	done
}

put_foreign_back() {
	for aside in "$ASIDE$SONAME".* "$ASIDE$SONAME" "$ASIDE$LINK_NAME"; do
		name=${aside#"$ASIDE"}
		exists "$aside" || continue
		# With oneAPI gone, the foreign file would have gone too.
		if ! exists "$name" && ! has_runtime_files "$libdir"; then
			continue
		fi
		! is_stand_in "$name" || in_workspace duplicate "$aside" "$name"
	done
}

# In the workspace. The script's front end defines print_payload.
prepare() {
	print_payload >"$FILE" || return
	chmod 755 "$FILE" || return
	sync "$FILE" || return
	hash_file "$FILE"
	[ "$sum" = "$SHA256" ] ||
		die "the $ORIGIN's copy of $FILE is damaged; get the $ORIGIN again"
	ln -s "$FILE" "$SONAME" && ln -s "$SONAME" "$LINK_NAME" && write_receipt "$previous_claims"
}

# In the workspace.
publish() {
	for name; do
		mv -f "$name" .. || return
	done
	# Not every file system can sync a directory.
	sync .. 2>&- || true
}

settle_receipt() {
	write_receipt '' && publish "$RECEIPT"
}

# remove_node_home PARENT: each part is emptied from the inside, so that no link is followed.
remove_node_home() {
	[ ! -L "$1/$NODE_HOME" ] || return 0
	for part in /bin /lib/oneapi-ur /lib ''; do
		part=$1/$NODE_HOME$part
		[ -d "$part" ] || continue
		(enter "$part" && rm -f ./* && enter "${part%/*}" && rmdir "./${part##*/}") || return
	done
}

node_link_target() {
	printf '%s\n' "../${libdir##*/}/$NODE_HOME/bin/oneapi-ur"
}

# Unless the installer of another backend has its adapter here too.
remove_node_program() {
	[ -d "$NODE_HOME" ] || return 0
	for receipt in .oneapi-ur-*.receipt; do
		[ "$receipt" != "$RECEIPT" ] || continue
		if [ -f "$receipt" ] && grep -q '^placed_by=installer' "$receipt"; then
			return 0
		fi
	done
	if links_to ../bin/oneapi-ur "$(node_link_target)"; then
		(enter "${libdir%/*}/bin" && rm -f oneapi-ur) || return
	fi
	remove_node_home "$libdir"
}

place() {
	find_previous_claims
	if [ -n "$view" ] && ! exists "$view/$SONAME"; then
		made_view=1
	fi
	[ -z "$foreign" ] || set_foreign_aside
	in_workspace prepare
	# The installer's oneapi-ur would hide the one that packages keep up to date.
	[ "$ORIGIN" = installer ] || remove_node_program || give_up
	# The receipt goes first, so that no file of ours is ever there unclaimed, and the names by
	# which the next run knows a foreign adapter go last.
	if [ -n "$foreign" ] || ! exists "$LINK_NAME"; then
		in_workspace publish "$RECEIPT" "$LINK_NAME" "$FILE" "$SONAME"
	else
		in_workspace publish "$RECEIPT" "$FILE" "$SONAME"
	fi
	link_view || give_up
	for held in $previous_claims; do
		[ "${held#*:}" = "$FILE" ] || rm -f "${held#*:}" || give_up
	done
	unlink_view dangling || give_up
	[ -z "$previous_claims" ] || in_workspace settle_receipt
}

withdraw() {
	if [ -n "$made_view" ] && is_ours_to_replace "$SONAME"; then
		unlink_view all || give_up
	fi
	put_foreign_back
	for held in $claims; do
		name=${held#*:}
		if owns "$name" && ! exists "$ASIDE$name"; then
			rm -f "$name" || give_up
		fi
	done
	# A link that still leads somewhere now serves another adapter.
	for name in "$SONAME" "$LINK_NAME"; do
		if [ -L "$name" ] && [ ! -e "$name" ] && is_ours_to_replace "$name"; then
			rm -f "$name" || give_up
		fi
	done
	if is_from_pip && links_to "$LINK_NAME" "$SONAME"; then
		rm -f "$LINK_NAME" || give_up
	fi
	unlink_view dangling || give_up
	remove_node_program || give_up
	rm -f "$RECEIPT" || give_up
	rm -f "$ASIDE"* || give_up
}

# When oneAPI has left, its package manager could not remove the directories that held our files.
remove_empty_directories() {
	top=$tree
	case $tree in */intel/oneapi) top=${tree%/*} ;; esac
	for empty in "$view" "$libdir"; do
		while [ "${empty#"$top"}" != "$empty" ] && [ "$empty" != "$SYSTEM" ]; do
			(enter "${empty%/*}" && rmdir "./${empty##*/}") 2>&- || break
			empty=${empty%/*}
		done
	done
}
