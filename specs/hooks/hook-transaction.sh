# shellcheck shell=sh
# By now the scripts of every package have run, and any new release has its adapter if one came.
while read -r _; do :; done
@COMMAND@
run_command sync --quiet
# Under zypper, which does not always run this, the file triggers have announced.
[ -n "${ZYPP_IS_RUNNING-}" ] || run_command announce
