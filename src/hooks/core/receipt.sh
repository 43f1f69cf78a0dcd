# shellcheck shell=sh
# The receipt says which files of a libdir are ours. Whoever can write the libdir can write the
# receipt, so it counts only for adapter files in that very directory whose hash it gives.
# src/lib/model/receipt.c reads the same format.

RECEIPT=$HIDDEN.receipt
# Before the name of a foreign file that --force has set aside.
ASIDE=$HIDDEN.aside.

# Adds HASH:NAME to $claims.
claim() {
	case $1 in
	*/*) ;;
	*) case ${1#*:} in "$SONAME".?*) claims="$claims $1" ;; esac ;;
	esac
}

# Sets $placer, $placed_by, $placed_for, $made_view and $claims; false if it makes no sense.
read_receipt() {
	placer='' placed_by='' placed_for='' made_view='' claims=''
	format='' file='' sha256='' start=''
	# What stands in the place of a file that we set aside is ours, even with the receipt lost.
	! exists "$ASIDE$FILE" || claim "$SHA256:$FILE"
	exists "$RECEIPT" || return 0
	is_plain_file "$RECEIPT" || return 1
	fields=$(head -c 8192 "$RECEIPT" | tr -d '\r' | tr -c 'A-Za-z0-9=:/._+~\n-' %)
	for field in $fields; do
		case $field in
		format=*) format=${field#*=} ;;
		package=*) placer=${field#*=} ;;
		placed_by=*) placed_by=${field#*=} ;;
		oneapi=*) placed_for=${field#*=} ;;
		file=*) file=${field#*=} ;;
		sha256=*) sha256=${field#*=} ;;
		start=*) start=${field#*=} ;;
		unified=*) made_view=${field#*=} ;;
		previous=*) claim "${field#*=}" ;;
		esac
	done
	claim "$sha256:$file"
	[ "$sha256" != "$SHA256" ] || start=${start:-$START_SHA256}
	[ "$format" = 1 ] && [ -n "$placer" ]
}

load_receipt() {
	read_receipt && return
	[ -n "$FORCE" ] || die "cannot understand $libdir/$RECEIPT: it is damaged, or from a newer" \
		"version; --force overrides it"
	placer=$PACKAGE placed_by='' claims=" $SHA256:$FILE"
}

# write_receipt CLAIMS: the claims are for the files that an upgrade has yet to replace.
write_receipt() {
	{
		printf '%s\n' format=1 "package=$PACKAGE" "placed_by=$ORIGIN" "oneapi=$RELEASE" \
			"file=$FILE" "sha256=$SHA256" "start=$START_SHA256" \
			${made_view:+unified=1} || return
		for previous in $1; do
			printf 'previous=%s\n' "$previous" || return
		done
	} >"$RECEIPT" && sync "$RECEIPT"
}

# Whether a file with the wrong hash is still the one that the receipt describes: it starts as that
# did, or has lost its start, as after a crash or on a full disk. Any other is someone else's.
is_damaged_copy() {
	[ "$1" = "$file" ] || return 1
	magic=$(od -An -tx1 -N4 "$1") || die "cannot read $PWD/$1"
	case $magic in
	'' | ' 00 00 00 00') return 0 ;;
	' 7f 45 4c 46') ;;
	*) return 1 ;;
	esac
	[ "$(stat -c %s "$1")" -lt "$START_SIZE" ] ||
		[ "$(head -c "$START_SIZE" "$1" | sha256sum)" = "$start  -" ]
}

# Sets $sum to the file's hash.
owns() {
	is_plain_file "$1" || return 1
	case "$claims " in *":$1 "*) hash_file "$1" ;; *) return 1 ;; esac
	case "$claims " in *" $sum:$1 "*) return 0 ;; esac
	is_damaged_copy "$1"
}

# Whether a name is free, or holds a file of ours or a link such as we make.
is_ours_to_replace() {
	exists "$1" || return 0
	case $1 in
	"$LINK_NAME") links_to "$1" "$SONAME" ;;
	"$SONAME")
		[ -L "$1" ] || return 1
		read_link "$1"
		case "$claims :$FILE " in *":$linked "*) ;; *) return 1 ;; esac
		! exists "$linked" || owns "$linked"
		;;
	*) owns "$1" ;;
	esac
}

# Sets $previous_claims to the files of ours that are there, apart from a sound copy of our payload.
find_previous_claims() {
	previous_claims=''
	for held in $claims; do
		owns "${held#*:}" || continue
		case " $SHA256:$FILE$previous_claims " in
		*" $sum:${held#*:} "*) ;;
		*) previous_claims="$previous_claims $sum:${held#*:}" ;;
		esac
	done
}

# Whether the adapter here is that of a wheel. Sets $wheel to the wheel's name.
is_from_pip() {
	! is_ours_to_replace "$SONAME" || return 1
	for record in "${libdir%/*}"/lib*/python3*/*-packages/*_"$BACKEND"-*.dist-info/RECORD; do
		[ -f "$record" ] || continue
		grep -qsF "/$SONAME," "$record" || continue
		wheel=${record%-*.dist-info/RECORD}
		wheel=${wheel##*/}
		return 0
	done
	return 1
}
