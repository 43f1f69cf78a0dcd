#include "lib/base/program.h"

/* src/node/main.c has its own. */
__attribute__((weak)) const char *const program_name = "urpack";
