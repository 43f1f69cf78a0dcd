# shellcheck shell=sh
export ONEAPI_UR_HOOK=1
command=/usr/sbin/@PACKAGE@
# The command's file is gone when the last script runs, so keep a second name for it.
ln -f "$command" /usr/lib/@PACKAGE@.remover
# The command says what goes wrong. A script that failed would only leave the transaction half done.
"$command" sync || true
