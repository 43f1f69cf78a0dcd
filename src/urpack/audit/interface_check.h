/* The part of the audit that asks whether the library fits the release's loader. */
#pragma once

#include "urpack/audit/request.h"

/* Also fills in what the artifact says of its tables and its guard. */
void audit_interface(struct audit *audit, struct artifact *artifact);
