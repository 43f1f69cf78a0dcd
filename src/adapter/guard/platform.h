/* Stands before urPlatformGet, where the driver starts: a failure there would abort the program. */
#pragma once

#include <stdbool.h>

/*
 * Gives the function to put in the place of the source's `get`. `takes_list`: it has the parameters
 * of oneAPI 2025.2. `empty_tables` names the tables that were left empty; it must last.
 */
void *guard_platform_get(void *get, bool takes_list, const char *empty_tables);
