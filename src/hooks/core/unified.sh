# shellcheck shell=sh
# Intel's unified layout: ROOT/YYYY.N/lib, the view, holds a link for each library of the libdir.
# Without links there, sycl-ls finds the adapter and users' programs do not.

VIEW=@VIEW@
VIEW_TARGET=@VIEW_TARGET@

# Sets $view, which is empty where there is none, and $view_target, the libdir as seen from it.
find_view() {
	view=''
	[ "$libdir_path" = "$VERSIONED_LIBDIR" ] || return 0
	resolve "$tree" "$VIEW"
	! is_barred "$resolved" || die "cannot enter $barrier; run this as a user who can"
	if [ ! -d "$resolved" ] || [ "$resolved" = "$libdir" ]; then
		return 0
	fi
	if strayed; then
		complain_of_straying "$VIEW"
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
			if exists "$libdir/$ASIDE$name" && exists "$libdir/$LOADER"; then
				continue
			fi
		fi
		rm -f "$name" || exit
	done
)
