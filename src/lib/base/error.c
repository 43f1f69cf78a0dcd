#include "lib/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

/* Formats through a copy, so that an argument may be the field that is being replaced. */
void error_set(struct error *err, const char *remedy, const char *format, ...)
{
	struct error next = { 0 };
	va_list args;

	va_start(args, format);
	vsnprintf(next.cause, sizeof(next.cause), format, args);
	va_end(args);
	snprintf(next.remedy, sizeof(next.remedy), "%s", remedy ? remedy : "");
	*err = next;
}

void error_prefix(struct error *err, const char *format, ...)
{
	char context[1024];
	bool usage = err->usage;
	va_list args;

	va_start(args, format);
	vsnprintf(context, sizeof(context), format, args);
	va_end(args);
	error_set(err, err->remedy, "%s: %s", context, err->cause);
	err->usage = usage;
}

const char *error_errno_remedy(void)
{
	switch (errno) {
	case ENOSPC:
	case EDQUOT:
		return "free some disk space, or choose a directory on another disk";
	case EACCES:
	case EPERM:
	case EROFS:
		return "check the permissions of that path, or choose another one";
	case ENOENT:
	case ENOTDIR:
	case EISDIR:
		return "check the path";
	default:
		return NULL;
	}
}
