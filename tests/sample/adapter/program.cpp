// Programs and kernels.
#include "kernel.hpp"

// Fault: it reads the caller's memory later.
ur_result_t urProgramCreateWithBinary(ur_context_handle_t, uint32_t, ur_device_handle_t *devices,
				      size_t *, const uint8_t **binaries,
				      const ur_program_properties_t *, ur_program_handle_t *program)
{
	*program = new ur_program_handle_t_{ {}, devices[0], (const char *)binaries[0] };
	return UR_RESULT_SUCCESS;
}

ur_result_t urProgramBuild(ur_context_handle_t, ur_program_handle_t program, const char *)
{
	return attempt([&] {
		activate(program->device);
		must(cuModuleLoadData(&program->module, program->text));
	});
}

ur_result_t urProgramRelease(ur_program_handle_t program)
{
	return release(program);
}

ur_result_t urKernelCreate(ur_program_handle_t program, const char *name,
			   ur_kernel_handle_t *kernel)
{
	return attempt([&] {
		activate(program->device);
		*kernel = new ur_kernel_handle_t_;
		must(cuModuleGetFunction(&(*kernel)->function, program->module, name));
	});
}

ur_result_t urKernelRelease(ur_kernel_handle_t kernel)
{
	return release(kernel);
}
