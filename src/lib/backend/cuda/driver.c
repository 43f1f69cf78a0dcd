#include "lib/backend/cuda/driver.h"

/* Where container runtimes, WSL and some distributions put the driver's libraries. */
static const char *const places[] = {
	"usr/local/nvidia/lib64",
	"usr/local/nvidia/lib",
	"usr/lib/wsl/lib",
	".singularity.d/libs",
	"run/nvidia/driver/usr/lib64",
	"usr/lib64/nvidia",
	"usr/lib/x86_64-linux-gnu/nvidia/current",
	NULL,
};

static const struct driver_check first_checks[] = {
	{ "stub-library", cuda_check_stubs },
	{ 0 },
};

static const struct driver_check last_checks[] = {
	{ "libcuda-link", cuda_check_plain_name },
	{ "compute-mode", cuda_check_compute_mode },
	{ 0 },
};

const struct backend_driver cuda_driver = {
	.gpu_vendor = "NVIDIA",
	.title = "the driver",
	.api_words = "for CUDA up to",
	.ur_backend = 3,
	.sonames = (const char *const[]){ CUDA_LIBRARY, NULL },
	.places = places,
	.kernel = {
		.pci_vendor = "0x10de",
		.module = "nvidia",
		.control_device = "/dev/nvidiactl",
		.devices = "^/dev/nvidia(ctl|-uvm|[0-9]+)$",
	},
	.visibility_variables = (const char *const[]){ "CUDA_VISIBLE_DEVICES", NULL },
	.variable_names = "^(CUDA_|CUPTI_|NVTX_|_*NV_)",
	.local_memory_variables = (const char *const[]){ "UR_CUDA_MAX_LOCAL_MEM_SIZE",
							 "SYCL_PI_CUDA_MAX_LOCAL_MEM_SIZE", NULL },
	/* The driver would otherwise make ~/.nv. */
	.quiet_environment = (const char *const[]){ "CUDA_CACHE_DISABLE=1", NULL },
	.umf_provider = "umfCUDAMemoryProviderOps",
	.umf_opens = CUDA_PLAIN_NAME,
	.advice = {
		.install = "install the NVIDIA driver",
		.pass_in = "start the container with --gpus all or --nv, or install the driver's "
			   "libraries",
		.complete = "install the driver's NVML library; start a container with "
			    "NVIDIA_DRIVER_CAPABILITIES=compute,utility",
		.reinstall = "reinstall the NVIDIA driver",
		.update = "update the NVIDIA driver",
		.build_older = "build the adapter against an older CUDA with 'urpack build --cuda DIR'",
		.inspect = CUDA_INSPECT,
		.list = "nvidia-smi -L",
		.why_unlisted = "this job or container was given none, or MIG is on with no instance",
	},
	.probe = cuda_probe_driver,
	.explain_error = cuda_explain_error,
	.first_checks = first_checks,
	.last_checks = last_checks,
};
