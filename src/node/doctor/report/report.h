#pragma once

#include "lib/base/json.h"
#include "node/doctor/diagnosis.h"

void report_print(const struct survey *survey, const struct diagnosis *diagnosis);

/* A new reference. docs/troubleshoot.md describes it. */
json_t *report_json(const struct survey *survey, const struct diagnosis *diagnosis);
