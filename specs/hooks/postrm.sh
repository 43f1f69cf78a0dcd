#!/bin/sh
set -e

# dpkg's postrm, and rpm's postun. In dpkg's upgrade, and in its undoing, a postinst follows.
case $1 in upgrade | failed-upgrade | abort-upgrade) exit 0 ;; esac

# After an upgrade the new package's command does the work, as only it knows the new payload. After
# removal there is no command, so this hook carries the placement script.
clean_up() (
@PLACEMENT@

[ -z "${DPKG_ROOT-}" ] || use_system_root "$DPKG_ROOT"
remove_from "$(configured_roots)"
# Earlier packages kept a record there of what they had announced.
if resolve "$SYSTEM" /var/lib/@STEM@/announced; then
	rm -f "$resolved"
	rmdir "${resolved%/*}" 2>&-
fi
# The same adapter under another package name may have been waiting for the place.
for record in "$SYSTEM"/usr/lib/*-"$BACKEND-$RELEASE"/provenance.json; do
	successor=${record%/*}
	successor=$SYSTEM/usr/sbin/${successor##*/}
	[ ! -x "$successor" ] || "$successor" sync
done
)

@COMMAND@
if [ -x "$command" ]; then
	run_command sync
else
	clean_up || true
fi
