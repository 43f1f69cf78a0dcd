#include "lib/backend/cuda/mends.h"

#include <stddef.h>

#define CODE(name) "src/adapter/cuda/mends/" name ".hpp"

static const struct mend host_import =
	MEND_HOST_IMPORT("cuMemcpy(HtoD|DtoH)?Async", CODE("pinning"));

static const struct mend local_memory = {
	.name = "local-memory",
	.summary =
		"A kernel launches when its static and dynamic local memory together pass 48 KiB",
	.edits = { { "enqueue.cpp", "LocalSize > 48 \\* 1024",
		     "urpack::exceeds_local_limit(CuFunc, LocalSize)", false } },
	.code = { CODE("local_memory") },
};

/* The answer was worked out, and then 0 was returned in its place. */
static const struct mend launch_capabilities = {
	.name = "launch-capabilities",
	.summary = "A device reports its launch capabilities, such as clusters, where it reported "
		   "none",
	.edits = { { "device.cpp", "(LaunchPropsSupport \\|=[^}]*}[^;}]*ReturnValue\\()0",
		     "\\1uint32_t(LaunchPropsSupport)", false } },
	.feature = "LAUNCH_CAPABILITIES",
	.cured = "ReturnValue\\(LaunchPropsSupport",
};

static const struct mend context_copy = {
	.name = "context-copy",
	.summary = "A context's copy between device buffers has ended when the call returns",
	.edits = { { "usm.cpp", "cuMemcpy\\(", "urpack::copy_and_wait(", false } },
	.feature = "urUSMContextMemcpyExp",
	.cured = "urUSMContextMemcpyExp.*cuStreamSynchronize",
	.code = { CODE("context_copy") },
};

static const struct mend group_size = {
	.name = "group-size",
	.summary = "A launch with no work-group size asks the driver for one once a kernel, not "
		   "every time",
	.edits = { { "enqueue.cpp", "cuOccupancyMaxPotentialBlockSize\\(([^;]*[ ,]Kernel->get\\()",
		     "urpack::best_group_size(Kernel->urpack_group_size, \\1", false },
		   { "kernel.hpp", "int RegsPerThread",
		     "std::atomic<int> urpack_group_size{0}; \\0", false } },
	.code = { CODE("group_size") },
};

const struct mend *const cuda_mends[] = {
	&mend_graph_finalize, &host_import,	    &local_memory,
	&mend_argument_size,  &launch_capabilities, &mend_program_binary,
	&context_copy,	      &group_size,	    NULL,
};
