#!/bin/sh
# Takes the repository away with its key, and keeps its address until the package is purged.
set -eu
name=@NAME@
file=/etc/apt/sources.list.d/$name.sources

case $1 in
remove) [ ! -e "$file" ] || mv "$file" "$file.dpkg-bak" ;;
purge) rm -f "$file.dpkg-bak" ;;
esac
