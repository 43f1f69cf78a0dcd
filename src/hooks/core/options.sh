# shellcheck shell=sh
# For the scripts that have a command line.

die_of_usage() {
	complain "$1; see --help"
	exit 2
}

# Sets $directory to the value of an option, as an absolute path.
take_directory() {
	case ${2-} in
	'') die_of_usage "$1 needs a directory" ;;
	/*) directory=$2 ;;
	*) directory=$PWD/$2 ;;
	esac
	case $directory in
	*"$NEWLINE"*) die_of_usage "the directory after $1 has a line break in its name" ;;
	esac
}
