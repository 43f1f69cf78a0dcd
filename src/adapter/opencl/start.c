#include "adapter/guard/driver_start.h"

const struct guard_backend guard_backend = { .devices = "OpenCL devices", .number = 2 };
