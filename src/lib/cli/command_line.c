#include "lib/cli/command_line.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/program.h"
#include "lib/base/text.h"
#include "lib/base/url.h"

struct option_specs LIST_OF(struct option_spec);

static struct option_specs options_of(struct pool *pool, const struct command *command)
{
	struct option_specs all = { 0 };

	for (size_t i = 0; i < COUNT(command->options) && command->options[i]; i++)
		for (const struct option_spec *spec = command->options[i]; spec->name; spec++)
			LIST_ADD(pool, all, *spec);
	LIST_ADD(pool, all, { "json", NULL, "print the result, or the error, as JSON", true });
	LIST_ADD(pool, all, { "help", NULL, "print this text", true });
	return all;
}

/*
 * Not getopt_long(): it takes any unambiguous abbreviation, and a script that used one would break
 * when a later release adds an option.
 */
static bool parse_option(struct pool *pool, struct option_specs specs, char ***cursor,
			 struct arguments *args, struct error *err)
{
	const char *word = text_equal(**cursor, "-h") ? "--help" : **cursor;
	const char *equals = strchr(word, '='), *value = equals ? equals + 1 : "";
	const char *flag = pool_copy(pool, word, strcspn(word, "="));
	const struct option_spec *spec = NULL;
	struct names known = { 0 };

	FOR_EACH(candidate, specs) {
		names_add(pool, &known, text_format(pool, "--%s", candidate->name));
		if (text_equal(known.items[known.count - 1], flag))
			spec = candidate;
	}
	if (!spec)
		return fail_usage(err, names_advice(pool, known, flag), "unknown option '%s'",
				  flag);
	if (spec->placeholder && !equals && (*cursor)[1] && !text_starts((*cursor)[1], "--"))
		value = *++*cursor;
	if (spec->placeholder && !*value)
		return fail_usage(err, NULL, "%s needs a value: %s", flag, spec->placeholder);
	if (!spec->placeholder && equals)
		return fail_usage(err, NULL, "%s takes no value", flag);
	if (spec->placeholder && !spec->repeats && arguments_has(args, spec->name))
		return fail_usage(err, "give it once", "%s was given twice", flag);
	LIST_ADD(pool, args->options, { spec->name, value });
	return true;
}

bool command_parse(struct pool *pool, const struct command *command, char **words,
		   struct arguments *args, struct error *err)
{
	struct option_specs specs = options_of(pool, command);
	const char *see = text_format(pool, "see '%s %s --help'", program_name, command->name);
	bool takes_two = command->operand && strchr(command->operand, ' ');
	bool ok = true, options_ended = false;
	struct error later;

	for (; *words; words++) {
		struct error *first = ok ? err : &later;

		if (!options_ended && text_equal(*words, "--"))
			options_ended = true;
		else if (!options_ended && (*words)[0] == '-')
			ok &= parse_option(pool, specs, &words, args, first);
		else if (command->operand && !args->operand)
			args->operand = *words;
		else if (takes_two && !args->second_operand)
			args->second_operand = *words;
		else
			ok = fail_usage(first, see, "unexpected argument '%s'",
					url_public(pool, *words));
	}

	bool needs_operand = command->operand && command->operand[0] != '[';
	const char *last = takes_two ? args->second_operand : args->operand;

	if (ok && needs_operand && !last && !arguments_has(args, "help"))
		return fail_usage(
			err, see, "%s needs a %s", command->name,
			names_join(pool, names_split(pool, command->operand, " "), " and a "));
	return ok;
}

void command_print_help(const struct command *command)
{
	AUTO_POOL struct pool pool = { 0 };
	struct option_specs specs = options_of(&pool, command);

	printf("usage: %s %s%s%s [OPTION]...\n\n%s\n\n", program_name, command->name,
	       command->operand ? " " : "", command->operand ? command->operand : "",
	       command->summary);
	FOR_EACH(spec, specs)
		printf("  %-28s %s\n",
		       text_format(&pool, "--%s %s", spec->name,
				   spec->placeholder ? spec->placeholder : ""),
		       spec->help);
}

const char *arguments_value(const struct arguments *args, const char *name)
{
	FOR_EACH(option, args->options)
		if (text_equal(option->name, name))
			return option->value;
	return NULL;
}

bool arguments_has(const struct arguments *args, const char *name)
{
	return arguments_value(args, name) != NULL;
}

struct names arguments_all(struct pool *pool, const struct arguments *args, const char *name)
{
	struct names values = { 0 };

	FOR_EACH(option, args->options)
		if (text_equal(option->name, name))
			names_add(pool, &values, option->value);
	return values;
}

bool arguments_choice(const struct arguments *args, const char *name, const char *choices,
		      unsigned *index, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names known = names_split(&pool, choices, "|");
	const char *value = arguments_value(args, name);

	for (*index = 0; *index < known.count; ++*index)
		if (!value || strcasecmp(known.items[*index], value) == 0)
			return true;
	return fail_usage(err, names_advice(&pool, known, value), "--%s cannot be '%s'", name,
			  value);
}

bool arguments_number(const struct arguments *args, const char *name, unsigned most,
		      unsigned *number, struct error *err)
{
	const char *value = arguments_value(args, name);

	if (!value)
		return true;
	if (!text_matches(value, "^[1-9][0-9]{0,8}$") || strtoul(value, NULL, 10) > most)
		return fail_usage(err, NULL, "--%s takes a whole number from 1 to %u, not '%s'",
				  name, most, value);
	*number = (unsigned)strtoul(value, NULL, 10);
	return true;
}
