/* The only list of backends. Each has a directory here, which defines its operations. */
#include "lib/model/backend.h"

extern const struct backend_builder cuda_builder;
extern const struct backend_driver cuda_driver;
extern const struct backend_compiler cuda_compiler;

static const struct backend cuda_backend = {
	.name = "cuda",
	.title = "CUDA",
	.vendor = "nvidia",
	.devices = "NVIDIA GPUs",
	.driver_libraries = { "libcuda.so", "libnvidia-ml.so" },
	.driver_symbols = "^(cu|nvml)[A-Z]",
	.uses_umf = true,
	.builder = &cuda_builder,
	.driver = &cuda_driver,
	.compiler = &cuda_compiler,
};

extern const struct backend_builder hip_builder;
extern const struct backend_driver hip_driver;
extern const struct backend_compiler hip_compiler;

static const struct backend hip_backend = {
	.name = "hip",
	.title = "HIP",
	.vendor = "amd",
	.devices = "AMD GPUs",
	.driver_libraries = { "libamdhip64.so", "libamd_comgr.so", "libhsa-runtime64.so" },
	.driver_symbols = "^hip[A-Z]",
	.uses_umf = true,
	.builder = &hip_builder,
	.driver = &hip_driver,
	.compiler = &hip_compiler,
};

extern const struct backend_builder opencl_builder;
extern const struct backend_compiler opencl_compiler;

static const struct backend opencl_backend = {
	.name = "opencl",
	.title = "OpenCL",
	.vendor = "any",
	.devices = "OpenCL devices",
	.driver_libraries = { "libOpenCL.so" },
	.driver_symbols = "^cl[A-Z]",
	.linked_in_from = "2026.2",
	.builder = &opencl_builder,
	.compiler = &opencl_compiler,
};

static const struct backend *const table[] = { &cuda_backend, &hip_backend, &opencl_backend };

const struct backend_list backends = { table, COUNT(table) };
const struct backend *const default_backend = &cuda_backend;
const char backend_names[] = "|cuda|hip|opencl";
