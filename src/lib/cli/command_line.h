/* What every sub-command looks like, and how its command line is read. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

enum exit_status {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_NO_GPU
};

/* A table of these ends with an entry without a name. */
struct option_spec {
	const char *name; /* without the dashes */
	const char *placeholder; /* "DIR"; NULL for a switch */
	const char *help;
	bool repeats;
};

struct argument {
	const char *name;
	const char *value; /* "" for a switch */
};

struct arguments {
	struct LIST_OF(struct argument) options;
	const char *operand;
	const char *second_operand;
};

struct command {
	const char *name;
	const char *summary;
	const char *operand; /* "FILE", "[FILE]" if it is optional, "SITE DIR" for two, or NULL */
	const struct option_spec *options[8]; /* --help and --json come by themselves */
	/*
	 * False for an error, which main() prints. *status starts as EXIT_DONE; a command sets it
	 * when it did its job and the answer is bad news.
	 */
	bool (*run)(struct pool *pool, const struct arguments *args, enum exit_status *status,
		    struct error *err);
	/* If set, called after an error of the command or of its command line. */
	void (*on_failure)(const struct arguments *args);
};

/* `words` ends with NULL. On failure `args` still holds what was understood, such as --json. */
MUST_CHECK bool command_parse(struct pool *pool, const struct command *command, char **words,
			      struct arguments *args, struct error *err);

void command_print_help(const struct command *command);

/* NULL when it was not given. */
const char *arguments_value(const struct arguments *args, const char *name);
bool arguments_has(const struct arguments *args, const char *name);
struct names arguments_all(struct pool *pool, const struct arguments *args, const char *name);

/* The value's place in `choices`, which are separated by '|'; 0 when it was not given. */
MUST_CHECK bool arguments_choice(const struct arguments *args, const char *name,
				 const char *choices, unsigned *index, struct error *err);

/* A whole number from 1 to `most`; *number stays as it is when none was given. */
MUST_CHECK bool arguments_number(const struct arguments *args, const char *name, unsigned most,
				 unsigned *number, struct error *err);
