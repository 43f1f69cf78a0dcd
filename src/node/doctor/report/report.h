#pragma once

#include "lib/base/json.h"
#include "node/doctor/diagnosis.h"

void report_print(const struct survey *survey, const struct diagnosis *diagnosis);

/* A new reference to the keys that every report starts with: format, status, host and time. */
json_t *report_json_start(const char *status);

/* A new reference. docs/oneapi-ur.1 describes it. */
json_t *report_json(const struct survey *survey, const struct diagnosis *diagnosis);
