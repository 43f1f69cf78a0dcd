#!/bin/sh
# Takes the repository away with the package, and keeps its address for a later install.
set -eu
name=@NAME@

[ "$1" = 0 ] || exit 0
for file in "/etc/yum.repos.d/$name.repo" "/etc/zypp/repos.d/$name.repo"; do
	[ ! -e "$file" ] || mv "$file" "$file.rpmsave"
done
