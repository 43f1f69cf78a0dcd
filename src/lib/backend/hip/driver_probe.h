/* Asks ROCm's HIP runtime what it sees. This runs in a child. */
#pragma once

#include "lib/host/probe_child.h"

void hip_probe_driver(const struct probe_child *child);
