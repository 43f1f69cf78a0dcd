/* A program that is a table of commands: from its command line to its exit status. */
#pragma once

#include "lib/cli/command_line.h"

struct command_table {
	const char *purpose; /* one sentence, for --help */
	const struct command *const *items;
	size_t count;
	bool (*setup)(struct error *err); /* runs before any command; may be NULL */
};

/* Prints the help, the version or the error, where one of them is the result. */
enum exit_status dispatch_main(const struct command_table *commands, char **words);
