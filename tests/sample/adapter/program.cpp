// Programs and kernels.
#include "kernel.hpp"

// Fault: it reads the caller's memory later.
ur_result_t urProgramCreateWithBinary(ur_context_handle_t, uint32_t, ur_device_handle_t *devices,
				      size_t *sizes, const uint8_t **binaries,
				      const ur_program_properties_t *, ur_program_handle_t *program)
{
	*program = new ur_program_handle_t_{ {}, devices[0], (const char *)binaries[0], sizes[0] };
	return UR_RESULT_SUCCESS;
}

ur_result_t urProgramBuild(ur_context_handle_t, ur_program_handle_t program, const char *)
{
	return attempt([&] {
		activate(program->device);
		must(cuModuleLoadData(&program->module, program->text));
	});
}

// Fault: it keeps the linker's result, which ends with the linker.
ur_result_t urProgramLink(ur_context_handle_t, uint32_t, const ur_program_handle_t *inputs,
			  const char *, ur_program_handle_t *program)
{
	return attempt([&] {
		ur_program_handle_t input = inputs[0];
		CUlinkState linker;
		void *image;
		size_t size;

		activate(input->device);
		must(cuLinkCreate(0, nullptr, nullptr, &linker));
		must(cuLinkAddData(linker, CU_JIT_INPUT_PTX, const_cast<char *>(input->text),
				   input->size, nullptr, 0, nullptr, nullptr));
		must(cuLinkComplete(linker, &image, &size));
		*program = new ur_program_handle_t_{ {}, input->device, (const char *)image, size };
		must(cuLinkDestroy(linker));
	});
}

ur_result_t urProgramGetInfo(ur_program_handle_t program, ur_program_info_t what, INFO_PARAMETERS)
{
	return what == UR_PROGRAM_INFO_BINARIES ? ANSWER(program->text)
						: ANSWER(program->references.load());
}

ur_result_t urProgramRetain(ur_program_handle_t program)
{
	return retain(program);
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
		(*kernel)->program = program;
		retain(program);
		must(cuModuleGetFunction(&(*kernel)->function, program->module, name));
	});
}

ur_result_t urKernelGetInfo(ur_kernel_handle_t kernel, ur_kernel_info_t what, INFO_PARAMETERS)
{
	return what == UR_KERNEL_INFO_PROGRAM ? ANSWER(kernel->program)
					      : ANSWER(kernel->references.load());
}

#ifdef HAS_urKernelSetArgValue
ur_result_t urKernelSetArgValue(ur_kernel_handle_t kernel, uint32_t index, size_t size,
				const ur_kernel_arg_value_properties_t *, const void *value)
{
	return attempt([&] { kernel->addArg(index, size, value); });
}

ur_result_t urKernelSetArgLocal(ur_kernel_handle_t kernel, uint32_t, size_t size,
				const ur_kernel_arg_local_properties_t *)
{
	return attempt([&] { kernel->local_size = size; });
}

ur_result_t urKernelSetArgMemObj(ur_kernel_handle_t kernel, uint32_t index,
				 const ur_kernel_arg_mem_obj_properties_t *, ur_mem_handle_t buffer)
{
	return attempt([&] { kernel->set_buffer(index, buffer); });
}
#endif

ur_result_t urKernelRelease(ur_kernel_handle_t kernel)
{
	return release(kernel);
}
