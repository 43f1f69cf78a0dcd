#include "lib/base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/base/program.h"

#define CLEAR_LINE "\r\033[K"

static atomic_bool status_shown;

PRINTF(2, 0)
static void log_line(const char *label, const char *format, va_list args)
{
	char line[4096];

	/* One write, so that lines from several threads do not mix. */
	vsnprintf(line, sizeof(line), format, args);
	fprintf(stderr, "%s%s: %s%s\n", atomic_exchange(&status_shown, false) ? CLEAR_LINE : "",
		program_name, label, line);
}

void log_step(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	log_line("", format, args);
	va_end(args);
}

void log_warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	log_line("warning: ", format, args);
	va_end(args);
}

bool log_has_status(void)
{
	const char *terminal = getenv("TERM");

	return isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
}

void log_status(const char *text)
{
	struct winsize window = { 0 };

	if (!log_has_status())
		return;
	/* A line that wraps cannot be drawn over. */
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	fprintf(stderr, CLEAR_LINE "%.*s", window.ws_col ? window.ws_col - 1 : 79, text);
	status_shown = *text != '\0';
}
