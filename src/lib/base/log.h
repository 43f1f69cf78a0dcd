/* Progress and warnings, one line each, on stderr. Results belong on stdout. */
#pragma once

#include <stdbool.h>

#include "lib/base/macros.h"

PRINTF(1, 2)
void log_step(const char *format, ...);

PRINTF(1, 2)
void log_warning(const char *format, ...);

/* Whether stderr is a terminal that can redraw a line. */
bool log_has_status(void);

/* There, shows a line until the next one or any message takes its place. "" clears it. */
void log_status(const char *text);
