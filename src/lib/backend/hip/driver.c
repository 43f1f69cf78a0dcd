/* For AMD, the driver is ROCm's HIP runtime, its HSA runtime and the amdgpu module. */
#include "lib/backend/driver.h"

#include "lib/backend/hip/driver_probe.h"

#define INSPECT "rocminfo; dmesg | grep -i -e amdgpu -e kfd"

static void explain_error(const struct driver_exam *exam)
{
	const struct driver_answer *answer = &exam->driver->answer;

	exam_fail(exam, INSPECT, "ROCm does not start: hipInit gave %d, %s", answer->error,
		  answer->error_name ?: "an error with no name");
}

const struct backend_driver hip_driver = {
	.gpu_vendor = "AMD",
	.title = "ROCm",
	.api_words = "with HIP",
	.ur_backend = 4,
	.sonames = (const char *const[]){ "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
					  NULL },
	.places = (const char *const[]){ "opt/rocm/lib", "opt/rocm-[0-9]*/lib", ".singularity.d/libs",
					 NULL },
	.home_variable = "ROCM_PATH",
	.kernel = {
		.pci_vendor = "0x1002",
		.module = "amdgpu",
		.control_device = "/dev/kfd",
		.devices = "^/dev/kfd$",
		.render_nodes = true,
	},
	.visibility_variables = (const char *const[]){ "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
						       "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
						       NULL },
	.variable_names = "^(HIP_|HSA_|ROC[A-Z]*_|AMD_|GPU_)",
	.local_memory_variables = (const char *const[]){ "UR_HIP_MAX_LOCAL_MEM_SIZE",
							 "SYCL_PI_HIP_MAX_LOCAL_MEM_SIZE", NULL },
	.quiet_environment = (const char *const[]){ NULL },
	.advice = {
		.install = "install ROCm's HIP runtime",
		.pass_in = "install ROCm's HIP runtime; a container needs it in its image, and "
			   "--device /dev/kfd --device /dev/dri",
		.complete = "install the whole of ROCm's HIP runtime, all of one release",
		.reinstall = "reinstall ROCm",
		.update = "update ROCm",
		.build_older = "build the adapter against the ROCm that is installed, with "
			       "'urpack build --backend hip'",
		.inspect = INSPECT,
		.list = "rocminfo",
		.why_unlisted = "this job or container was given none (a container needs /dev/kfd and "
				"/dev/dri), or this ROCm does not support them",
	},
	.probe = hip_probe_driver,
	.explain_error = explain_error,
};
