/* The list of backends. src/node/vendor and src/urpack/builder/backend have their operations. */
#include "lib/model/backend.h"

const struct backend cuda_backend = {
	.name = "cuda",
	.title = "CUDA",
	.vendor = "nvidia",
	.devices = "NVIDIA GPUs",
	.driver_libraries = { "libcuda.so", "libnvidia-ml.so" },
	.driver_symbols = "^(cu|nvml)[A-Z]",
	.uses_umf = true,
	.has_gpus = true,
};

const struct backend hip_backend = {
	.name = "hip",
	.title = "HIP",
	.vendor = "amd",
	.devices = "AMD GPUs",
	.driver_libraries = { "libamdhip64.so", "libamd_comgr.so", "libhsa-runtime64.so" },
	.driver_symbols = "^hip[A-Z]",
	.uses_umf = true,
	.has_gpus = true,
};

const struct backend opencl_backend = {
	.name = "opencl",
	.title = "OpenCL",
	.vendor = "any",
	.devices = "OpenCL devices",
	.driver_libraries = { "libOpenCL.so" },
	.driver_symbols = "^cl[A-Z]",
	.linked_in_from = "2026.2",
};

static const struct backend *const table[] = { &cuda_backend, &hip_backend, &opencl_backend };

const struct backend_list backends = { table, COUNT(table) };
const struct backend *const default_backend = &cuda_backend;
const char backend_names[] = "|cuda|hip|opencl";
