#include "lib/model/finding.h"

#include <stdarg.h>

#include "lib/base/text.h"

static const char *const severity_names[] = { "note", "warning", "failure" };

void findings_add(struct pool *pool, struct findings *findings, enum severity severity,
		  const char *check, const char *remedy, const char *format, ...)
{
	char cause[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	LIST_ADD(pool, *findings,
		 { severity, check, text_copy(pool, cause),
		   remedy && *remedy ? text_copy(pool, remedy) : NULL });
}

bool findings_have(struct findings findings, const char *check)
{
	FOR_EACH(finding, findings)
		if (text_equal(finding->check, check))
			return true;
	return false;
}

bool findings_failed(struct findings findings)
{
	FOR_EACH(finding, findings)
		if (finding->severity == SEVERITY_FAILURE)
			return true;
	return false;
}

void findings_print(FILE *stream, struct findings findings)
{
	FOR_EACH(finding, findings) {
		fprintf(stream, "%s: %s\n", severity_names[finding->severity], finding->cause);
		if (finding->remedy)
			fprintf(stream, "  fix: %s\n", finding->remedy);
	}
}

json_t *findings_json(struct findings findings)
{
	json_t *array = json_array();

	FOR_EACH(finding, findings)
		json_array_append_new(array,
				      json_pack("{ss ss so so}", "severity",
						severity_names[finding->severity], "check",
						finding->check, "cause", json_text(finding->cause),
						"remedy", json_text(finding->remedy)));
	return array;
}
