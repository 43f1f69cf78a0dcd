#include "lib/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>

#include "lib/base/keeper.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	OUTPUT_LIMIT = 16 << 20,
	PROBE_SECONDS = 20
};
enum {
	OUTPUT,
	ERRORS,
	KEEPER,
	CHANNELS
};

/* Our end and the child's end of each channel; -1 where there is none. */
struct child_channels {
	int ends[CHANNELS][2];
};

static void close_side(struct child_channels *channels, int side)
{
	for (int i = 0; i < CHANNELS; i++) {
		drop_fd(&channels->ends[i][side]);
		channels->ends[i][side] = -1;
	}
}

static void drop_channels(struct child_channels *channels)
{
	close_side(channels, 0);
	close_side(channels, 1);
}

static bool open_channels(struct child_channels *channels, const char *log, struct error *err)
{
	for (int i = OUTPUT; i <= ERRORS; i++) {
		int *ends = channels->ends[i];

		if (!log && pipe2(ends, O_CLOEXEC) < 0)
			return fail(err, NULL, "cannot make a pipe: %m");
		if (log &&
		    (ends[1] = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) < 0)
			return fail_errno(err, "cannot write %s: %m", log);
	}
	return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channels->ends[KEEPER]) == 0 ||
	       fail(err, NULL, "cannot make a socket: %m");
}

static bool is_overridden(const char *variable, struct names changes)
{
	size_t size = strcspn(variable, "=");

	FOR_EACH(change, changes)
		if (strcspn(*change, "=") == size && strncmp(*change, variable, size) == 0)
			return true;
	return false;
}

static char *const *environment_of(struct pool *pool, const struct process *process)
{
	static char *const empty[] = { NULL };
	struct names all = { 0 };

	for (char **variable = environ; *variable; variable++)
		if (!is_overridden(*variable, process->environment))
			names_add(pool, &all, *variable);
	FOR_EACH(change, process->environment)
		if (strchr(*change, '='))
			names_add(pool, &all, *change);
	return all.count ? (char *const *)all.items : empty;
}

static long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* Reads until the keeper has gone and the pipes are drained. True when the time ran out. */
static bool collect(const struct child_channels *channels, const struct process *process,
		    struct buffer received[CHANNELS])
{
	long long deadline = now_ms() + process->time_limit * 1000LL;
	struct pollfd watched[CHANNELS];
	bool timed_out = false;
	char block[65536];

	for (int i = 0; i < CHANNELS; i++)
		watched[i] = (struct pollfd){ .fd = channels->ends[i][0], .events = POLLIN };
	for (;;) {
		bool running = watched[KEEPER].fd >= 0;

		if (running && process->time_limit && !timed_out && now_ms() >= deadline) {
			timed_out = true;
			shutdown(watched[KEEPER].fd, SHUT_WR);
		}
		if (process->tick)
			process->tick(process->tick_data);
		if (poll(watched, CHANNELS, running ? 100 : 0) <= 0 && !running)
			return timed_out;
		for (int i = 0; i < CHANNELS; i++) {
			if (!watched[i].revents)
				continue;

			ssize_t size =
				TEMP_FAILURE_RETRY(read(watched[i].fd, block, sizeof(block)));

			if (size <= 0)
				watched[i].fd = -1;
			else if (received[i].size < OUTPUT_LIMIT)
				buffer_add(&received[i], block, (size_t)size);
		}
	}
}

bool process_run(struct pool *pool, const struct process *process, struct process_result *result,
		 struct error *err)
{
	AUTO(drop_channels)
	struct child_channels channels = { { { -1, -1 }, { -1, -1 }, { -1, -1 } } };
	struct buffer received[CHANNELS] = { { .pool = pool }, { .pool = pool }, { .pool = pool } };
	struct keeper_report report = { .wait_status = SIGKILL };
	AUTO_FD int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	const char *name = process->argv.items[0];
	const char *program = process->function ? name : path_program(pool, name);

	if (!program)
		return fail(err, "install it or add it to PATH", "cannot find the program %s",
			    name);
	if (input < 0)
		return fail(err, "mount /dev", "cannot open /dev/null: %m");
	if (!open_channels(&channels, process->log, err))
		return false;

	const struct keeper_job job = {
		.program = program,
		.argv = (char *const *)process->argv.items,
		.environment = environment_of(pool, process),
		.function = process->function,
		.function_data = process->function_data,
		.directory = process->directory,
		.input = input,
		.output = channels.ends[OUTPUT][1],
		.errors = channels.ends[ERRORS][1],
		.socket = channels.ends[KEEPER][1],
	};
	pid_t keeper = fork();

	if (keeper == 0)
		keeper_main(&job);
	if (keeper < 0)
		return fail(err, NULL, "cannot start %s: %m", name);
	close_side(&channels, 1);

	bool timed_out = collect(&channels, process, received);

	TEMP_FAILURE_RETRY(waitpid(keeper, NULL, 0));
	if (received[KEEPER].size >= sizeof(report))
		memcpy(&report, received[KEEPER].data, sizeof(report));
	if (report.start_errno)
		return fail(err, NULL, "cannot start %s: %s", name, strerror(report.start_errno));
	*result = (struct process_result){
		.output = buffer_text(&received[OUTPUT]),
		.errors = buffer_text(&received[ERRORS]),
		.exit_code = WIFEXITED(report.wait_status) ? WEXITSTATUS(report.wait_status) : -1,
		.signal = WIFSIGNALED(report.wait_status) ? WTERMSIG(report.wait_status) : 0,
		.timed_out = timed_out,
	};
	return true;
}

bool process_check(struct pool *pool, const struct process *process, struct process_result *result,
		   struct error *err)
{
	const char *name = path_name(process->argv.items[0]);
	struct process_result own;

	if (!result)
		result = &own;
	if (!process_run(pool, process, result, err))
		return false;
	if (result->timed_out)
		return fail(err, NULL, "%s did not finish in %u seconds", name,
			    process->time_limit);
	if (result->signal)
		return fail(err, result->signal == SIGKILL ? "if memory ran out, free some" : NULL,
			    "%s died of signal %d", name, result->signal);
	if (result->exit_code == 0)
		return true;

	const char *said = text_trim(pool, result->errors);

	return fail(err, NULL, "%s exited with status %d%s%s", name, result->exit_code,
		    *said ? ": " : "", said);
}

const char *process_output(struct pool *pool, const char *program, ...)
{
	struct process process = { .time_limit = PROBE_SECONDS };
	struct process_result result;
	struct error ignored;
	va_list args;

	va_start(args, program);
	for (const char *word = program; word; word = va_arg(args, const char *))
		names_add(pool, &process.argv, word);
	va_end(args);
	names_add(pool, &process.environment, "LC_ALL=C");
	return process_check(pool, &process, &result, &ignored) ? result.output : NULL;
}
