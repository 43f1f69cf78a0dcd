#include "unit.h"

#include "urpack/builder/mends/cpp_search.h"
#include "urpack/builder/mends/mend_edit.h"

static void only_code_is_found(void **state)
{
	static const struct {
		const char *text;
		size_t places;
	} cases[] = {
		{ "int size;", 1 },
		{ "int\n\t/* of one */ size; int size;", 2 },
		{ "// int size\n/* int size */", 0 },
		{ "uint size; int sizes;", 0 },
		{ "puts(\"//\"); int size;", 1 },
		{ "put('\"', 1'000); // int size", 0 },
		{ "/* int size", 0 },
	};
	AUTO_POOL struct pool pool = { 0 };

	(void)state;
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_int_equal(cpp_find(&pool, cases[i].text, "int size").count, cases[i].places);
}

static void an_edit_keeps_the_numbers_of_the_lines(void **state)
{
	struct edited_file file = { .name = "a.cpp", .text = "f(1,\n2);\nf(3, 4);\n" };
	struct mend_step step = { .find = "f\\(([0-9]), [0-9]\\)",
				  .places = 2,
				  .replace = "g(\\1)" };
	AUTO_POOL struct pool pool = { 0 };
	struct error err;

	(void)state;
	names_add(&pool, &step.includes, "g.hpp");
	assert_true(mend_edit(&pool, &step, &file, &err));
	assert_string_equal(mend_edit_result(&pool, &file),
			    "#include \"g.hpp\"\n#line 1\ng(1)\n;\ng(3);\n");
}

static void too_few_or_too_many_places_change_nothing(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct error err;

	(void)state;
	for (unsigned places = 1; places <= 3; places += 2) {
		struct edited_file file = { .name = "a.cpp", .text = "f(); f();" };
		struct mend_step step = { .find = "f", .places = places, .replace = "g" };

		assert_false(mend_edit(&pool, &step, &file, &err));
		assert_string_equal(file.text, "f(); f();");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_code_is_found),
		cmocka_unit_test(an_edit_keeps_the_numbers_of_the_lines),
		cmocka_unit_test(too_few_or_too_many_places_change_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
