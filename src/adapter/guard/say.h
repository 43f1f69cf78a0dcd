/* The guard's one line on stderr. */
#pragma once

#include <stdbool.h>

/* Says it unless *said, and sets that. The line ends with the command that tells more. */
__attribute__((format(printf, 2, 3))) void guard_say(bool *said, const char *format, ...);
