# shellcheck shell=sh
export ONEAPI_UR_HOOK=1
command=/usr/sbin/@PACKAGE@
remover=/usr/lib/@PACKAGE@.remover
if [ -x "$command" ]; then
	# Another build has replaced this one. It may be an older one, which the admin has asked for.
	"$remover" hand-over @VERSION@
else
	"$remover" remove
fi
# shellcheck disable=SC3013 # dash, bash and busybox have -ef, and so has POSIX since 2024
[ "$remover" -ef "$command" ] || rm -f "$remover"
# That build, or the same adapter under another package name, now takes the place.
for record in /usr/lib/*@SUFFIX@/provenance.json; do
	home=${record%/*}
	command=/usr/sbin/${home##*/}
	[ ! -x "$command" ] || "$command" sync || true
done
