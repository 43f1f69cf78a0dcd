/* The guard's one line on stderr. */
#include "adapter/guard/internal.h"

#include <stdarg.h>
#include <stdio.h>

void guard_say(bool *said, const char *format, ...)
{
	char cause[1024];
	va_list args;

	if (*said)
		return;
	*said = true;
	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	fprintf(stderr, "oneapi-ur: %s; run 'oneapi-ur doctor'\n", cause);
}
