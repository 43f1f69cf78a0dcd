/* A finding says that the subject is wrong, where an error says that urpack could not go on. */
#pragma once

#include "lib/base/json.h"

enum severity {
	SEVERITY_NOTE,
	SEVERITY_WARNING,
	SEVERITY_FAILURE
};

struct finding {
	enum severity severity;
	const char *check; /* a stable name for scripts, such as "search-path" */
	const char *cause;
	const char *remedy; /* or NULL */
};

struct findings LIST_OF(struct finding);

PRINTF(6, 7)
void findings_add(struct pool *pool, struct findings *findings, enum severity severity,
		  const char *check, const char *remedy, const char *format, ...);

bool findings_have(struct findings findings, const char *check);
bool findings_failed(struct findings findings);
void findings_print(FILE *stream, struct findings findings);

/* A new reference to an array of { severity, check, cause, remedy }. */
json_t *findings_json(struct findings findings);
