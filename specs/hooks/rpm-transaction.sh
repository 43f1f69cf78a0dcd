# shellcheck shell=sh
# By now the scripts of every package have run, and any new release has its adapter if one came.
while read -r _; do :; done
export ONEAPI_UR_HOOK=1
command=/usr/sbin/@PACKAGE@
[ -x "$command" ] || exit 0
"$command" sync --quiet || true
# Under zypper, which does not always run this, the file triggers have announced.
[ -n "${ZYPP_IS_RUNNING-}" ] || "$command" announce || true
