# Bash completion for urpack and oneapi-ur. Commands, options and choices are read from --help.
# shellcheck shell=bash

# _urpack_offer WORD COMPGEN-OPTION...
_urpack_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "${@:2}" -- "$1")
}

_urpack_offer_paths() {
	compopt -o filenames 2>/dev/null
	_urpack_offer "$@"
}

# _urpack_offer_values PROGRAM WORD PLACEHOLDER DESCRIPTION
_urpack_offer_values() {
	local choice choices

	IFS='|' read -ra choices <<<"$3"
	for choice in "${choices[@]}"; do
		case $choice in
		DIR* | SITE) _urpack_offer_paths "$2" -d ;;
		FILE | ARCHIVE) _urpack_offer_paths "$2" -f ;;
		YYYY.N) _urpack_offer "$2" -W "$("$1" list 2>/dev/null | grep -oE '^[0-9.]+ ')" ;;
		LIST)
			[[ $4 =~ some\ of\ ([a-z,]+) ]] &&
				_urpack_offer "${2##*,}" -P "${2%"${2##*,}"}" -W "${BASH_REMATCH[1]//,/ }"
			;;
		*) [[ ! $choice =~ ^[[:lower:]]+$ ]] || _urpack_offer "$2" -W "$choice" ;;
		esac
	done
}

_urpack() {
	local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]}
	local option=${COMP_WORDS[COMP_CWORD - 1]} help line

	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_urpack_offer "$word" -W "--help --version $("$program" --help | grep -oE '^  [a-z]+')"
		return
	fi
	# Bash cuts --option=value into three words.
	if [[ $word == = ]]; then
		word=''
	elif [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return 0
	while IFS= read -r line; do
		if [[ $line =~ ^\ \ "$option"\ ([^ ]+)(.*) ]]; then
			_urpack_offer_values "$program" "$word" "${BASH_REMATCH[@]:1}"
			return 0
		fi
	done <<<"$help"
	if [[ $word != -* && $help =~ ^usage:\ [-a-z]+\ [a-z]+\ [^\ ]+\ \[OPTION ]]; then
		_urpack_offer_paths "$word" -f
	else
		_urpack_offer "$word" -W "$(grep -oE '^  --[-a-z]+' <<<"$help")"
	fi
}

complete -F _urpack urpack oneapi-ur
