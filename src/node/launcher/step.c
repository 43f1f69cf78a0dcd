#include "node/launcher/step.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/base/directory.h"
#include "lib/base/program.h"

#define CANNOT_START "install oneAPI at the same path on this node, or run 'flags' again"

static sigset_t held_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGCHLD);
	return set;
}

static void restore_signals(void *mask)
{
	sigprocmask(SIG_SETMASK, mask, NULL);
}

static void hold_signals(struct pool *pool)
{
	sigset_t held = held_signals(), *before = pool_alloc(pool, sizeof(*before));

	sigprocmask(SIG_BLOCK, &held, before);
	pool_defer(pool, restore_signals, before);
}

bool step_become(struct names command, struct error *err)
{
	execv(command.items[0], (char *const *)command.items);
	return fail(err, CANNOT_START, "cannot start %s: %m", command.items[0]);
}

bool step_directory(struct pool *pool, const char **path, struct error *err)
{
	hold_signals(pool);
	return directory_temporary(pool, "launcher", path, err);
}

/* It shares the launcher's memory until the program starts, so it can leave an errno there. */
static _Noreturn void become_step(struct names command, int log, volatile int *cause)
{
	sigset_t held = held_signals();

	/* A compiler that outlived the launcher would leave an unfinished object. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigprocmask(SIG_UNBLOCK, &held, NULL);
	if (log >= 0) {
		dup2(log, STDOUT_FILENO);
		dup2(log, STDERR_FILENO);
	}
	execv(command.items[0], (char *const *)command.items);
	*cause = errno;
	_exit(127);
}

bool step_run(struct names command, const char *log, int *status, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	AUTO_FD int fd = log ? open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1;
	sigset_t held = held_signals();
	int received = 0, outcome = 0;
	volatile int cause = 0;

	if (log && fd < 0)
		return fail_errno(err, "cannot write %s: %m", log);
	signal(SIGCHLD, SIG_DFL);
	hold_signals(&pool);

	/* NOLINTBEGIN(clang-analyzer-*fork): the child only calls the kernel; fork() is slower */
	pid_t child = vfork();

	if (child == 0)
		become_step(command, fd, &cause);
	/* NOLINTEND(clang-analyzer-*fork) */
	if (child < 0)
		return fail(err, NULL, "cannot start %s: %m", command.items[0]);
	while (waitpid(child, &outcome, WNOHANG) == 0) {
		int number = sigwaitinfo(&held, NULL);

		if (number > 0 && number != SIGCHLD) {
			received = number;
			kill(child, number);
		}
	}
	if (received)
		raise(received);
	if (cause)
		return fail(err, CANNOT_START, "cannot start %s: %s", command.items[0],
			    strerror(cause));
	*status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : STEP_SIGNALLED + WTERMSIG(outcome);
	return true;
}

void step_warn(const char *format, ...)
{
	char line[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	fprintf(stderr, "%s: %s\n", program_name, line);
}
