/* Seeded property test: what an escaper writes, the target's real interpreter reads back. */
#include "unit.h"

#include <stdlib.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/template.h"

enum {
	SEED = 20251,
	VALUES = 500
};

static const char *const pieces[] = {
	"'", "\"", "\\",    "$",    "$(x)", "`",	"%",  "%{x}", "%(x)", "[",
	"]", "{",  "}",	    "<",    ">",    "&",	";",  "#",    " ",    "!",
	"*", "-",  "@KEY@", "&lt;", "a",    "\xc3\xa9", "\n", "\r",
};

struct target {
	template_escaper *escape;
	const char *before, *line, *after; /* a program that prints each value and a "|" */
	const char *command[3];
};

static const char *random_value(struct pool *pool, unsigned *seed)
{
	struct buffer value = { .pool = pool };

	for (int left = rand_r(seed) % 9; left > 0; left--)
		buffer_format(&value, "%s", pieces[(size_t)rand_r(seed) % COUNT(pieces)]);
	return buffer_text(&value);
}

static void values_read_back(void **state)
{
	const struct target *target = *state;
	AUTO_POOL struct pool pool = { 0 };
	struct buffer program = { .pool = &pool }, expected = { .pool = &pool };
	struct process process = { .time_limit = 60 };
	struct process_result result;
	unsigned seed = SEED, written = 0;
	struct error err;

	if (!path_program(&pool, target->command[0]))
		skip(); /* test_units.py reports it */
	buffer_format(&program, "%s", target->before);
	for (int i = 0; i < VALUES; i++) {
		const struct template_value values[] = {
			{ "KEY", random_value(&pool, &seed), NULL }, { 0 }
		};
		const char *line;

		if (!template_fill(&pool, target->line, target->escape, values, &line, &err)) {
			assert_ptr_equal(target->escape, escape_spec);
			continue;
		}
		buffer_format(&program, "%s", line);
		buffer_format(&expected, "%s|", values[0].value);
		written++;
	}
	assert_true(written > VALUES / 2);
	buffer_format(&program, "%s", target->after);
	assert_true(file_write("program", 0644, buffer_bytes(&program), &err));
	for (size_t i = 0; i < COUNT(target->command) && target->command[i]; i++)
		names_add(&pool, &process.argv, target->command[i]);
	names_add(&pool, &process.argv,
		  target->escape == escape_spec ? buffer_text(&program) : "program");
	assert_true(process_check(&pool, &process, &result, &err));
	buffer_format(&expected, "\n");
	assert_string_equal(result.output, buffer_text(&expected));
}

static void holes(void **state)
{
	const struct template_value values[] = { { "A", "<", NULL },
						 { "B_2", "<", escape_nothing },
						 { "C", "x\ny", escape_line },
						 { 0 } };
	AUTO_POOL struct pool pool = { 0 };
	const char *filled;
	struct error err;

	(void)state;
	assert_true(
		template_fill(&pool, "a@b \"$@\" @@A@@B_2@ @", escape_html, values, &filled, &err));
	assert_string_equal(filled, "a@b \"$@\" @&lt;< @");
	assert_false(template_fill(&pool, "@D@", escape_html, values, &filled, &err));
	assert_false(template_fill(&pool, "@C@", escape_html, values, &filled, &err));
}

#define TARGET(name, ...)                                                                          \
	{                                                                                          \
		name, values_read_back, NULL, NULL, &(struct target)                               \
		{                                                                                  \
			__VA_ARGS__                                                                \
		}                                                                                  \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(holes),
		TARGET("sh", escape_shell, "", "printf '%s|' @KEY@\n", "echo", { "sh" }),
		TARGET("tcl", escape_tcl, "", "puts -nonewline [format %s| @KEY@]\n", "puts {}",
		       { "tclsh" }),
		TARGET("lua", escape_lua, "", "io.write(@KEY@, '|')\n", "print()", { "lua5.3" }),
		TARGET("spec", escape_spec, "", "@KEY@|", "", { "rpm", "--eval" }),
		TARGET("html", escape_html, "", "<p a='@KEY@' b=\"@KEY@\">", "",
		       { "python3", "-c",
			 "import html.parser, sys\n"
			 "class Reader(html.parser.HTMLParser):\n"
			 "  def handle_starttag(self, tag, pairs):\n"
			 "    print(*{value for _, value in pairs}, end='|')\n"
			 "Reader().feed(open(sys.argv[1], newline='').read()); print()" }),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
