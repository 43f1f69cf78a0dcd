#include "lib/model/backend.h"

extern const struct backend_builder opencl_builder;
extern const struct backend_compiler opencl_compiler;

const struct backend opencl_backend = {
	.name = "opencl",
	.title = "OpenCL",
	.vendor = "any",
	.devices = "OpenCL devices",
	.driver_libraries = { "libOpenCL.so" },
	.driver_symbols = "^cl[A-Z]",
	.builder = &opencl_builder,
	.compiler = &opencl_compiler,
};
