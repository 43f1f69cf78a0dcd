#include "lib/model/backend.h"

extern const struct backend_builder hip_builder;
extern const struct backend_driver hip_driver;
extern const struct backend_compiler hip_compiler;

const struct backend hip_backend = {
	.name = "hip",
	.title = "HIP",
	.vendor = "amd",
	.devices = "AMD GPUs",
	.driver_libraries = { "libamdhip64.so", "libamd_comgr.so", "libhsa-runtime64.so" },
	.driver_symbols = "^hip[A-Z]",
	.builder = &hip_builder,
	.driver = &hip_driver,
	.compiler = &hip_compiler,
};
