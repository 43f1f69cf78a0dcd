#include "unit.h"

#include "lib/base/names.h"
#include "lib/base/text.h"
#include "lib/base/url.h"

static void versions_order_by_number(void **state)
{
	(void)state;
	assert_true(version_compare("2.9", "2.28") < 0);
	assert_true(version_compare("3.4.21", "3.4") > 0);
	assert_true(version_compare("2026.0", "2025.3") > 0);
	assert_int_equal(version_compare("12", "12.0"), 0);
}

static void a_line_is_clean_utf8(void **state)
{
	static const char *const bad[] = { "a\nb",     "a\tb", "\x7f",	       "\xc2\x85",
					   "\xc0\xaf", "\xe9", "\xed\xa0\x80", "\xf4\x90\x80\x80" };

	(void)state;
	assert_true(text_is_line("Zo\xc3\xab \xe6\x97\xa5 \xf0\x9f\x99\x82 $(x) '\""));
	for (size_t i = 0; i < COUNT(bad); i++)
		assert_false(text_is_line(bad[i]));
}

static void lists_stay_terminated_as_they_grow(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names names = { 0 };

	(void)state;
	for (int i = 0; i < 70; i++) {
		names_add(&pool, &names, text_format(&pool, "%d", i % 3));
		assert_null(names.items[names.count]);
	}
	assert_string_equal(names_join(&pool, names_sorted(&pool, names), ","), "0,1,2");
	names = names_without(&pool, names, names_split(&pool, " 1  5", " "));
	assert_string_equal(names_join(&pool, names, ","), "0,2");
}

static void only_a_near_name_is_suggested(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names keys = names_split(&pool, "tag commit sha256 mirrors", " ");

	(void)state;
	assert_string_equal(names_nearest(keys, "comit"), "commit");
	assert_string_equal(names_nearest(keys, "SHA-256"), "sha256");
	assert_null(names_nearest(keys, "branch"));
}

static void an_address_loses_its_secrets(void **state)
{
	static const char *const cases[][2] = {
		{ "https://host/a/b.tgz", "https://host/a/b.tgz" },
		{ "https://u:p@host:8/a", "https://host:8/a" },
		{ "https://u:p@ss@host/a", "https://host/a" },
		{ "https://u:p/w@host/a", "https://host/a" },
		{ "https://u:12/w@host/a", "https://host/a" },
		{ "https://u:p#w@host/a", "https://host/a" },
		{ "https://host/a?token=x#y", "https://host/a" },
		{ "https://host?token=x", "https://host" },
		{ "https://host/@scope/a", "https://host/@scope/a" },
		{ "https://a.example:8443/repo/@hpc/x", "https://a.example:8443/repo/@hpc/x" },
		{ "https://nexus:8443/repo/@hpc/x", "https://nexus:8443/repo/@hpc/x" },
		{ "https://a.example:8443/v@2/x", "https://a.example:8443/v@2/x" },
		{ "https://u:p@a.example/repo/@hpc/x", "https://a.example/repo/@hpc/x" },
		{ "https://u:p@a.example/x?mail=a@b", "https://a.example/x" },
		{ "http://[::1]:80/v@2", "http://[::1]:80/v@2" },
		{ "https://u:p@ss/w@host/a", "https://host/a" },
		{ "https://first.last:p/@host/a", "https://host/a" },
		{ "http://[::1]:80/a", "http://[::1]:80/a" },
		{ "some/path@2", "some/path@2" },
	};
	AUTO_POOL struct pool pool = { 0 };

	(void)state;
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_string_equal(url_public(&pool, cases[i][0]), cases[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(versions_order_by_number),
		cmocka_unit_test(a_line_is_clean_utf8),
		cmocka_unit_test(lists_stay_terminated_as_they_grow),
		cmocka_unit_test(only_a_near_name_is_suggested),
		cmocka_unit_test(an_address_loses_its_secrets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
