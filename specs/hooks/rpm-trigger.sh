# shellcheck shell=sh
# rpm writes the names of the files that set the trigger off to our input.
is_runtime=''
while read -r name; do
	case $name in */libur_* | */libsycl.so* | /etc/*) is_runtime=1 ;; esac
done
export ONEAPI_UR_HOOK=1
command=/usr/sbin/@PACKAGE@
[ -x "$command" ] || exit 0
# A toolkit is many packages, and most can wait for the trigger at the transaction's end. But zypper
# starts rpm once for each package, and may leave that trigger out.
[ -z "$is_runtime${ZYPP_IS_RUNNING-}" ] || "$command" sync --quiet || true
[ -z "$is_runtime" ] || [ -z "${ZYPP_IS_RUNNING-}" ] || "$command" announce || true
