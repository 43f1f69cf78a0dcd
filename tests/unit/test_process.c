#include "unit.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/process.h"

static struct process_result shell(struct pool *pool, const char *script, unsigned time_limit)
{
	struct process process = { .time_limit = time_limit };
	struct process_result result;
	struct error err;

	names_add_all(pool, &process.argv, "sh", "-c", script, NULL);
	names_add_all(pool, &process.environment, "GIVEN=a b", "HOME", NULL);
	assert_true(process_run(pool, &process, &result, &err));
	return result;
}

static void assert_gone(const char *process_id)
{
	assert_int_equal(kill((pid_t)strtol(process_id, NULL, 10), 0), -1);
	assert_int_equal(errno, ESRCH);
}

static void output_status_and_environment(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct process_result result =
		shell(&pool, "echo \"$GIVEN ${HOME-unset}\"; echo no >&2; exit 7", 0);

	(void)state;
	assert_string_equal(result.output, "a b unset\n");
	assert_string_equal(result.errors, "no\n");
	assert_int_equal(result.exit_code, 7);
	assert_int_equal(shell(&pool, "kill -ABRT $$", 0).signal, SIGABRT);
	assert_int_equal(strlen(shell(&pool, "yes | head -c 300000", 0).output), 300000);
}

static void nothing_outlives_the_call(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct process_result stubborn = shell(&pool, "trap '' TERM; sleep 60 & echo $!; wait", 1);

	(void)state;
	assert_true(stubborn.timed_out);
	assert_gone(stubborn.output);
	assert_gone(shell(&pool, "sleep 60 & echo $!", 0).output);
}

static void a_missing_program_is_an_error(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct process process = { 0 };
	struct error err;

	(void)state;
	names_add(&pool, &process.argv, "no-such-program");
	assert_false(process_check(&pool, &process, NULL, &err));
	assert_string_equal(err.cause, "cannot find the program no-such-program");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(output_status_and_environment),
		cmocka_unit_test(nothing_outlives_the_call),
		cmocka_unit_test(a_missing_program_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
