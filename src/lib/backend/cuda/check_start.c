/* What it means when the driver does not start, or starts and lets no program in. */
#include <sys/resource.h>

#include "lib/backend/cuda/driver.h"
#include "lib/base/text.h"
#include "lib/host/advice.h"

/* Values of CUresult. */
enum {
	OUT_OF_MEMORY = 2,
	STUB_LIBRARY = 34,
	DRIVER_MISMATCH = 803,
	COMPAT_UNSUPPORTED = 804
};

static const struct start_error {
	int first, last;
	const char *cause;
	const char *remedy;
} start_errors[] = {
	{ 3, 3, "the driver's unified memory module did not start",
	  "dmesg | grep -i -e nvrm -e uvm" },
	{ STUB_LIBRARY, STUB_LIBRARY, CUDA_LIBRARY " is the CUDA toolkit's stub",
	  "take it off the library path" },
	{ 101, 101, "a GPU is named twice, or is not valid", "unset CUDA_VISIBLE_DEVICES" },
	{ 802, 802, "the GPUs wait for the NVSwitch fabric manager",
	  "systemctl enable --now nvidia-fabricmanager" },
	{ 805, 810, "the Multi-Process Service does not let this program in",
	  "restart nvidia-cuda-mps-control, or unset CUDA_MPS_PIPE_DIRECTORY" },
	{ 999, 999, "the driver failed, most often for want of its nvidia-uvm module or device",
	  "nvidia-modprobe -u -c 0" },
};

static void explain_mismatch(const struct driver_exam *exam, const char *error)
{
	const struct driver_facts *driver = exam->driver;
	const char *library = driver->library ?: CUDA_LIBRARY;
	const char *remedy = "reboot, so that the updated kernel module is loaded";

	if (text_matches(library, "/compat/"))
		remedy = advice_drop_directory(exam->pool, exam->shell, library)
				 ?: "remove the cuda-compat package";
	exam_fail(exam, remedy,
		  "the driver's library %s (%s) does not go with its kernel module (%s): %s",
		  library, driver->version ?: "version unknown",
		  driver->kernel.module_version ?: "version unknown", error);
}

/* A user may raise a limit only as far as its hard limit. */
static void explain_no_memory(const struct driver_exam *exam, const char *error)
{
	const char *remedy = "have the hard limit on address space (ulimit -H -v) lifted, in "
			     "/etc/security/limits.conf or the batch system";
	struct rlimit limit;

	if (getrlimit(RLIMIT_AS, &limit) < 0 || limit.rlim_cur == RLIM_INFINITY)
		remedy = CUDA_INSPECT;
	else if (limit.rlim_max == RLIM_INFINITY)
		remedy = "ulimit -v unlimited";
	exam_fail(exam, remedy, "the driver could not reserve its address space: %s", error);
}

void cuda_explain_error(const struct driver_exam *exam)
{
	const struct driver_answer *answer = &exam->driver->answer;
	const char *error = text_format(exam->pool, "cuInit gave %d, %s", answer->error,
					answer->error_name ?: "an error with no name");

	/* cuda_check_stubs() has named the file. */
	if (answer->error == STUB_LIBRARY && findings_failed(*exam->findings))
		return;
	if (answer->error == DRIVER_MISMATCH || answer->error == COMPAT_UNSUPPORTED) {
		explain_mismatch(exam, error);
		return;
	}
	if (answer->error == OUT_OF_MEMORY) {
		explain_no_memory(exam, error);
		return;
	}
	for (size_t i = 0; i < COUNT(start_errors); i++) {
		const struct start_error *row = &start_errors[i];

		if (answer->error >= row->first && answer->error <= row->last) {
			exam_fail(exam, row->remedy, "%s: %s", row->cause, error);
			return;
		}
	}
	exam_fail(exam, CUDA_INSPECT, "the driver does not start: %s", error);
}

void cuda_check_compute_mode(const struct driver_exam *exam)
{
	const struct gpus gpus = exam->driver->answer.gpus;

	FOR_EACH(gpu, gpus)
		if (gpu->prohibited) {
			exam_fail(exam, "nvidia-smi --compute-mode=DEFAULT",
				  "GPU %td (%s) is in the compute mode Prohibited, and the adapter "
				  "starts on all GPUs or none",
				  gpu - gpus.items, gpu->name);
			return;
		}
}
