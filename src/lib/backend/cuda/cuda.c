#include "lib/model/backend.h"

extern const struct backend_builder cuda_builder;
extern const struct backend_driver cuda_driver;
extern const struct backend_compiler cuda_compiler;

const struct backend cuda_backend = {
	.name = "cuda",
	.title = "CUDA",
	.vendor = "nvidia",
	.devices = "NVIDIA GPUs",
	.driver_libraries = { "libcuda.so", "libnvidia-ml.so" },
	.driver_symbols = "^(cu|nvml)[A-Z]",
	.builder = &cuda_builder,
	.driver = &cuda_driver,
	.compiler = &cuda_compiler,
};
