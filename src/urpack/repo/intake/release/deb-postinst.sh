#!/bin/sh
# Adds the repository on the first install, unless the node has it under any file name.
set -eu
name=@NAME@
file=/etc/apt/sources.list.d/$name.sources

is_added() {
	[ -e "$file" ] || grep -qsF "/etc/apt/keyrings/$name.gpg" /etc/apt/sources.list \
		/etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources
}

is_offered() {
	[ -x /usr/bin/apt-cache ] && [ -n "$(apt-cache madison "$name-release")" ]
}

if [ "$1" != configure ] || is_added; then
	exit 0
elif is_offered; then
	# A second entry for the same address, with another keyring, would stop apt altogether.
	echo "$name-release: to get its keys, your entry for this repository needs" \
		"Signed-By: /etc/apt/keyrings/$name.gpg" >&2
elif [ -e "$file.dpkg-bak" ]; then
	mv "$file.dpkg-bak" "$file"
elif [ -z "${2-}" ]; then
	mkdir -p /etc/apt/sources.list.d
	cp "/usr/share/$name-release/$name.sources" "$file"
fi
