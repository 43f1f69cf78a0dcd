/*
 * A keeper is the process between urpack and a program that urpack runs. It watches a socket whose
 * other end only urpack holds. When that end closes, for whatever reason, it ends the program and
 * all of its descendants. So no signal handler is needed, and SIGKILL leaves no compiler running.
 */
#pragma once

struct keeper_job {
	const char *program;
	char *const *argv;
	char *const *environment;
	void (*function)(void *data); /* as in struct process */
	void *function_data;
	const char *directory; /* or NULL */
	int input, output, errors;
	int socket;
};

/* Sent over the socket: once if the program cannot start, and once at its end. */
struct keeper_report {
	int start_errno;
	int wait_status;
};

/* Call in a fresh fork. Uses only what is safe after fork() in a program with threads. */
_Noreturn void keeper_main(const struct keeper_job *job);
