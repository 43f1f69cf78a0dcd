#!/bin/sh
set -e

@COMMAND@
# rpm runs this as its post script, with a number, and announces in a trigger. Whatever else dpkg
# asks for (configure, abort-*), the answer is a sync.
case $1 in
triggered) run_command sync --quiet ;;
*) run_command sync ;;
esac
case $1 in [0-9]*) ;; *) run_command announce ;; esac
