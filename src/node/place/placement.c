#include "node/place/placement.h"

#include <stdarg.h>

#include "lib/base/sha256.h"
#include "lib/base/text.h"
#include "lib/oneapi/places.h"

PRINTF(4, 0)
static void report_line(const struct placement *run, FILE *stream, struct names *collected,
			const char *format, va_list args)
{
	char message[16384];

	vsnprintf(message, sizeof(message), format, args);

	const char *line = text_format(run->pool, "%s: %s", run->profile->receipt.package, message);

	if (collected) {
		names_add(run->pool, collected, line);
		return;
	}
	fprintf(stream, "%s\n", line);
	fflush(stream);
}

void placement_say(const struct placement *run, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report_line(run, stdout, run->results, format, args);
	va_end(args);
}

void placement_warn(const struct placement *run, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report_line(run, stderr, run->problems, format, args);
	va_end(args);
}

bool placement_payload_is_intact(struct placement *run)
{
	if (!run->payload_sha256)
		run->payload_sha256 = sha256_hex(run->pool, run->payload);
	return text_equal(run->payload_sha256, run->profile->receipt.sha256);
}

bool placement_listed_roots(const struct placement *run, struct names *roots)
{
	struct roots_file file = oneapi_roots_file(run->pool, run->system_root);

	FOR_EACH(problem, file.problems)
		placement_warn(run, "%s", *problem);
	*roots = file.roots;
	return !file.unreadable;
}
