# shellcheck shell=sh
# The record of what hooks have said of releases without an adapter. Losing it costs one more line.

# How the names of this package and its siblings start.
STEM=@STEM@

find_announcements() {
	resolve "$SYSTEM" "/var/lib/$STEM/announced"
	announcements=$resolved
}

forget_announcements() {
	[ -f "$announcements" ] || return 0
	rm -f "$announcements"
	rmdir "${announcements%/*}" 2>&- || true
}
