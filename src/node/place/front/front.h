/* The three ways in which placement is run. Each gives an exit status. */
#pragma once

#include "node/place/placement.h"

enum {
	FRONT_DONE,
	FRONT_FAILED,
	FRONT_USAGE
};

/* /usr/sbin/PACKAGE, which the package's hooks run too. */
int front_command(struct placement *run, int count, char **words);

/*
 * The shell installer. Its stub runs this in the directory where it has unpacked the payload.
 * words[0] is the directory from which the user ran the installer.
 */
int front_installer(struct placement *run, int count, char **words);

/* Prints what env.sh and the modulefiles add to the paths. `program` lies in the tree's libexec. */
int front_paths(struct placement *run, const char *program);

/* Says what is wrong with a command line. Always false. */
PRINTF(2, 3)
bool front_refuse(const struct placement *run, const char *format, ...);

/* For what getopt_long() has returned and the caller does not know. Always false. */
bool front_refuse_option(const struct placement *run, int option, char **words);

/* Reads getopt's `optarg` as an absolute path. A relative one starts at `base`. */
bool front_directory(const struct placement *run, const char *base, const char **directory);

/* Where one user's oneAPI may be, best first. */
struct names front_usual_roots(const struct placement *run);
