#include "lib/cli/dispatch.h"

#include <signal.h>

#include "lib/base/json.h"
#include "lib/base/program.h"
#include "lib/base/text.h"
#include "lib/model/version.h"

static void print_help(const struct command_table *commands, FILE *stream)
{
	fprintf(stream, "usage: %s COMMAND [OPTION]...\n\n%s\n\n", program_name, commands->purpose);
	FOR_EACH(command, *commands)
		fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
	fprintf(stream,
		"\n'%s COMMAND --help' lists its options; '%s --version' prints the version.\n",
		program_name, program_name);
}

static bool parse_and_run(struct pool *pool, const struct command_table *commands,
			  const struct command *command, char **words, struct arguments *args,
			  enum exit_status *status, struct error *err)
{
	if (!command_parse(pool, command, words, args, err))
		return false;
	if (!arguments_has(args, "help"))
		return (!commands->setup || commands->setup(err)) &&
		       command->run(pool, args, status, err);
	command_print_help(command);
	return true;
}

static bool run_command(struct pool *pool, const struct command_table *commands, char **words,
			struct arguments *args, enum exit_status *status, struct error *err)
{
	struct names known = { 0 };

	FOR_EACH(row, *commands) {
		const struct command *command = *row;

		names_add(pool, &known, command->name);
		if (!text_equal(command->name, words[0]))
			continue;
		if (parse_and_run(pool, commands, command, words + 1, args, status, err))
			return true;
		if (command->on_failure)
			command->on_failure(args);
		return false;
	}
	return fail_usage(err, names_advice(pool, known, words[0]), "unknown command '%s'",
			  words[0]);
}

static void print_error(const struct error *err, bool as_json)
{
	fprintf(stderr, "%s: %s\n", program_name, err->cause);
	if (err->remedy[0])
		fprintf(stderr, "  fix: %s\n", err->remedy);
	if (as_json)
		json_print(json_pack("{s{so so}}", "error", "cause", json_text(err->cause),
				     "remedy", json_text(err->remedy[0] ? err->remedy : NULL)));
}

enum exit_status dispatch_main(const struct command_table *commands, char **words)
{
	AUTO_POOL struct pool pool = { 0 };
	enum exit_status status = EXIT_DONE;
	struct arguments args = { 0 };
	struct error err = { 0 };

	/* A write past the file size limit is then an error like any other. */
	signal(SIGXFSZ, SIG_IGN);
	if (!words[0] || !words[1]) {
		print_help(commands, stderr);
		return EXIT_USAGE;
	}
	if (text_matches(words[1], "^(--help|-h|help)$")) {
		print_help(commands, stdout);
	} else if (text_equal(words[1], "--version")) {
		printf("%s " URPACK_VERSION "\n", program_name);
	} else if (!run_command(&pool, commands, words + 1, &args, &status, &err)) {
		print_error(&err, arguments_has(&args, "json"));
		status = err.usage ? EXIT_USAGE : EXIT_FAILED;
	}
	if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE) {
		fprintf(stderr, "%s: cannot write the result: %m\n", program_name);
		status = EXIT_FAILED;
	}
	return status;
}
