#include "lib/base/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	SOCKET = 3,
	GRACE_MS = 1000,
	STEP_MS = 5
};

static void send_report(int start_errno, int wait_status)
{
	struct keeper_report report = { start_errno, wait_status };

	send(SOCKET, &report, sizeof(report), MSG_NOSIGNAL);
}

/* Other threads' sockets, pipes and locks must not stay open in this fork. */
static void arrange_descriptors(const struct keeper_job *job)
{
	int wanted[] = { job->input, job->output, job->errors, job->socket };

	for (int fd = 0; fd <= SOCKET; fd++)
		wanted[fd] = fcntl(wanted[fd], F_DUPFD, SOCKET + 1);
	for (int fd = 0; fd <= SOCKET; fd++)
		dup2(wanted[fd], fd);
	fcntl(SOCKET, F_SETFD, FD_CLOEXEC);
#ifdef SYS_close_range
	if (syscall(SYS_close_range, SOCKET + 1, ~0U, 0) == 0)
		return;
#endif
	for (int fd = SOCKET + 1; fd < 4096; fd++)
		close(fd);
}

static _Noreturn void become_program(const struct keeper_job *job)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (job->function)
		job->function(job->function_data);
	else if (!job->directory || chdir(job->directory) == 0)
		execve(job->program, job->argv, job->environment);
	send_report(errno, 0);
	_exit(127);
}

/* Reaps orphans too, even those in a process group of their own, like ninja's compilers. */
static void signal_descendants(pid_t group, int number)
{
	int fd = open("/proc/thread-self/children", O_RDONLY);
	pid_t child = 0;

	kill(-group, number);
	for (char digit; fd >= 0 && read(fd, &digit, 1) == 1;) {
		if (digit != ' ') {
			child = child * 10 + (digit - '0');
		} else if (child > 1) {
			kill(child, number);
			child = 0;
		}
	}
	close(fd);
}

static bool has_children(void)
{
	pid_t ended;

	while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	return ended == 0;
}

/* Sends SIGTERM first, so that compilers remove their temporary files. */
static void end_descendants(pid_t group)
{
	for (int waited = 0; has_children() && waited < 2 * GRACE_MS; waited += STEP_MS) {
		if (waited % 100 == 0)
			signal_descendants(group, waited < GRACE_MS ? SIGTERM : SIGKILL);
		poll(NULL, 0, STEP_MS);
	}
}

static void wake(int number)
{
	(void)number;
}

void keeper_main(const struct keeper_job *job)
{
	struct sigaction on_child = { .sa_handler = wake };
	struct pollfd parent = { .fd = SOCKET, .events = POLLIN };
	sigset_t blocked, waiting;
	int status = SIGKILL;

	/* In its own session, Ctrl-C cannot stop the keeper before it has cleaned up. */
	setsid();
	sigfillset(&blocked);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	waiting = blocked;
	sigdelset(&waiting, SIGCHLD);
	sigaction(SIGCHLD, &on_child, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	arrange_descriptors(job);

	pid_t program = fork();

	if (program == 0)
		become_program(job);
	if (program < 0) {
		send_report(errno, 0);
		_exit(1);
	}
	while (waitpid(program, &status, WNOHANG) == 0 && ppoll(&parent, 1, NULL, &waiting) <= 0)
		;
	end_descendants(program);
	send_report(0, status);
	_exit(0);
}
