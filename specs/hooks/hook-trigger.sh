# shellcheck shell=sh
# rpm writes the names of the files that set the trigger off to our input. A toolkit is many
# packages, and most of them can wait for the end of the transaction.
urgent=''
while read -r name; do
	case $name in */libur_* | */libsycl.so* | /etc/*) urgent=1 ;; esac
done
@COMMAND@
# zypper starts rpm once for each package, and may leave out the triggers of a transaction's end.
if [ -n "${ZYPP_IS_RUNNING-}" ]; then
	run_command sync --quiet
	[ -z "$urgent" ] || run_command announce
elif [ -n "$urgent" ]; then
	run_command sync --quiet
fi
