#!/bin/sh
# Adds the repository on the first install, unless the node has it under any file name.
set -eu
name=@NAME@

[ "$1" = 1 ] || exit 0
! grep -qsFx "[$name]" /etc/yum.repos.d/*.repo /etc/zypp/repos.d/*.repo || exit 0
[ -d /etc/zypp/repos.d ] || mkdir -p /etc/yum.repos.d
for directory in /etc/yum.repos.d /etc/zypp/repos.d; do
	file=$directory/$name.repo
	if [ -e "$file" ] || [ ! -d "$directory" ]; then
		continue
	elif [ -e "$file.rpmsave" ]; then
		mv "$file.rpmsave" "$file"
	else
		cp "/usr/share/$name-release/$name.repo" "$file"
	fi
done
