# shellcheck shell=sh
# The list of oneAPI roots. src/lib/oneapi/places.c reads the file by the same rules.

ROOTS_FILE=@ROOTS_FILE@

# The UTF-8 of one code point, as escapes for printf %b.
utf8_escapes() {
	if [ "$1" -lt 128 ]; then
		printf '\\0%o' "$1"
		return
	fi
	code=$1 lead=128 room=64
	set --
	while [ "$code" -ge "$room" ]; do
		set -- $((code % 64 + 128)) "$@"
		code=$((code / 64)) lead=$((lead / 2 + 128)) room=$((room / 2))
	done
	printf '\\0%o' $((lead + code)) "$@"
}

# decode_wide FILE WIDTH big|little: UTF-16 or UTF-32 as escapes. Hooks cannot count on iconv.
decode_wide() {
	unit=0 filled=0 high=0
	for byte in $(od -An -v -tu1 -N 1048576 "$1"); do
		case $3 in
		big) unit=$((unit << 8 | byte)) ;;
		*) unit=$((unit | byte << 8 * filled)) ;;
		esac
		filled=$(((filled + 1) % $2))
		[ "$filled" = 0 ] || continue
		case $((unit >> 10)) in
		# The halves of a surrogate pair, from 0xd800 and from 0xdc00.
		54) high=$((unit & 1023)) ;;
		55) utf8_escapes $((65536 + (high << 10 | unit & 1023))) ;;
		*) utf8_escapes "$unit" ;;
		esac
		unit=0
	done
}

# A text file as UTF-8, whichever Unicode encoding it was saved in.
decode() {
	case $(od -An -tx1 -N4 "$1" | tr -d ' ') in
	fffe0000 | ??000000) printf %b "$(decode_wide "$1" 4 little)" ;;
	0000????) printf %b "$(decode_wide "$1" 4 big)" ;;
	fffe* | ??00*) printf %b "$(decode_wide "$1" 2 little)" ;;
	feff* | 00*) printf %b "$(decode_wide "$1" 2 big)" ;;
	*) head -c 1048576 "$1" ;;
	esac
}

# Prints the directory that a line names, without its comment, outer spaces and quotes.
clean_line() {
	line=${1#"$BYTE_ORDER_MARK"}
	line=${line#"${line%%[![:space:]]*}"}
	case $line in
	'' | '#'*) return ;;
	\"*\"* | \'*\'*)
		quote=${line%"${line#?}"}
		line=${line#?}
		line=${line%%"$quote"*}
		;;
	*)
		line=${line%%[[:space:]]#*}
		line=${line%"${line##*[![:space:]]}"}
		;;
	esac
	case $line in
	/*) printf '%s\n' "$line" ;;
	*) complain "$ROOTS_FILE: ignored '$line', which is not an absolute path" ;;
	esac
}

# The manifest's roots and the machine's, one a line.
configured_roots() {
	printf '%s\n' "$BUILT_IN_ROOTS"
	resolve "$SYSTEM" "$ROOTS_FILE" || is_inaccessible "$resolved" || return 0
	set -- "$resolved"
	if [ ! -f "$1" ] || [ ! -r "$1" ]; then
		complain "ignored $ROOTS_FILE, which is not a readable file"
		return
	fi
	BYTE_ORDER_MARK=$(printf '\357\273\277')
	decode "$1" | tr '\r' '\n' | while IFS= read -r raw || [ -n "$raw" ]; do
		clean_line "$raw"
	done
}
