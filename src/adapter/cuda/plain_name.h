#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * Before 1.1, UMF opens the driver as plain libcuda.so. A container often has no such link, and a
 * toolkit's stubs directory has another library of that name. This makes the name lead to the
 * driver that is loaded, for the rest of the process. False, with the cause, where that is needed
 * and cannot be done.
 */
bool cuda_alias_driver(char *cause, size_t room);
