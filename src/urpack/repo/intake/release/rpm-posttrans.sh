#!/bin/sh
# Makes rpm, dnf and zypper trust the keys of this package, and no former key of the site.
set -eu
name=@NAME@
key_names=@KEY_NAMES@
keys=/etc/pki/rpm-gpg/RPM-GPG-KEY-$name
lock=/etc/pki/rpm-gpg/.$name.lock

# With the site's address there, dnf -y would take any key that the site offers.
for file in /etc/yum.repos.d/*.repo /etc/zypp/repos.d/*.repo; do
	if grep -qsFx "[$name]" "$file"; then
		sed -i "/^\[$name\]/,/^\[/ s|^gpgkey *=.*|gpgkey=file://$keys|" "$file"
	fi
done

# dnf checks indexes with its own copy of the keys, which it takes again only if it has none.
rm -rf "/var/cache/dnf/$name"-*/pubring "/var/cache/libdnf5/$name"-*/pubring

# The transaction that runs this script has written its last package. It waits for us, and its
# locks keep all others out of the database, so this rpm must not wait for those locks.
rpm_inside() {
	/usr/bin/rpm --define "_rpmlock_path $lock" --define "_keyring_lockpath $lock.keyring" "$@"
}

if [ ! -x /usr/bin/rpm ]; then
	echo "$name-release: this system has no rpm program; run rpm --import on its $keys" >&2
	exit 0
fi
trap 'rm -f "$lock" "$lock.keyring"' EXIT
# If rpm refuses the new keys, this stops the script while the node still has its former ones.
rpm_inside --import "$keys"
# Present keys go too, since rpm 4 does not update a key that it already has.
for key in $key_names; do
	if rpm_inside --quiet --query "gpg-pubkey-$key"; then
		rpm_inside --erase --allmatches "gpg-pubkey-$key"
	fi
done
rpm_inside --import "$keys"
