#!/bin/sh
set -e

# The command says what goes wrong. A script that failed would only leave the transaction half done.
export ONEAPI_UR_HOOK=1
command=${DPKG_ROOT-}/usr/sbin/@PACKAGE@

case $1 in
triggered) "$command" sync --quiet || true ;;
*) "$command" sync || true ;;
esac
"$command" announce || true
