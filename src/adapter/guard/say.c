/* The guard's one line on stderr: a cause, and a remedy that exists on this machine. */
#include "adapter/guard/internal.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * Where stderr is a closed pipe or a file at its size limit, the write raises a signal that would
 * kill the program. So that signal is blocked, and taken off again unless the program had one due.
 */
static void write_harmlessly(const char *line)
{
	sigset_t fatal, before, pending, raised;

	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);
	sigpending(&pending);
	if (write(STDERR_FILENO, line, strlen(line)) < 0 && (errno == EPIPE || errno == EFBIG)) {
		int number = errno == EPIPE ? SIGPIPE : SIGXFSZ;

		sigemptyset(&raised);
		sigaddset(&raised, number);
		if (!sigismember(&pending, number))
			sigtimedwait(&raised, NULL, &(struct timespec){ 0 });
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool is_on_path(const char *program)
{
	const char *list = getenv("PATH");
	char path[PATH_MAX];

	while (guard_next_path(&list, program, path))
		if (access(path, X_OK) == 0)
			return true;
	return false;
}

/* The one of the adapter's own prefix comes first, because a venv need not be active. */
static const char *find_doctor(char path[PATH_MAX])
{
	char beside[PATH_MAX];

	if (guard_path_beside(guard_own_path(), "../bin/oneapi-ur", beside) &&
	    realpath(beside, path) && access(path, X_OK) == 0)
		return path;
	if (is_on_path("oneapi-ur"))
		return "oneapi-ur";
	return is_on_path("urpack") ? "urpack" : NULL;
}

static void say_line(const char *cause, bool is_misfit)
{
	char path[PATH_MAX], line[2 * PATH_MAX];
	const char *doctor = find_doctor(path);

	if (doctor)
		snprintf(line, sizeof(line), "oneapi-ur: %s; run '%s doctor'\n", cause, doctor);
	else if (is_misfit)
		snprintf(line, sizeof(line),
			 "oneapi-ur: %s; replace %s with the adapter for that runtime\n", cause,
			 guard_own_path());
	else if (guard_backend.tool && is_on_path(guard_backend.tool))
		snprintf(line, sizeof(line), "oneapi-ur: %s; run '%s'\n", cause,
			 guard_backend.tool);
	else
		snprintf(line, sizeof(line), "oneapi-ur: %s\n", cause);
	write_harmlessly(line);
}

void guard_say(bool *said, const char *format, ...)
{
	char cause[1024];
	va_list args;

	if (__atomic_test_and_set(said, __ATOMIC_RELAXED))
		return;
	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	say_line(cause, false);
}

void guard_say_misfit(const char *release, const char *path, const char *reason)
{
	static bool said;
	char cause[1024];

	if (__atomic_test_and_set(&said, __ATOMIC_RELAXED))
		return;
	snprintf(cause, sizeof(cause),
		 "%s are not available: the adapter is for oneAPI %s, and %.800s %s",
		 guard_backend.devices, release, path, reason);
	say_line(cause, true);
}
