#!/bin/sh
set -e

# The package's files are gone by now, so dpkg keeps a copy of the command beside this script.
export ONEAPI_UR_HOOK=1
remover=${0%postrm}remover

case $1 in
upgrade) "$remover" hand-over @VERSION@ || true ;;
remove | disappear)
	"$remover" remove || true
	# The same adapter under another package name may have been waiting for the place.
	for record in "${DPKG_ROOT-}"/usr/lib/*@SUFFIX@/provenance.json; do
		home=${record%/*}
		command=${DPKG_ROOT-}/usr/sbin/${home##*/}
		[ ! -x "$command" ] || "$command" sync || true
	done
	;;
esac
