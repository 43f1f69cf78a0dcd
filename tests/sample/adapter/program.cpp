// Programs and kernels.
#include "kernel.hpp"

// Faults: it reads the caller's memory later, and takes only one GPU.
ur_result_t urProgramCreateWithBinary(ur_context_handle_t, uint32_t count,
				      ur_device_handle_t *devices, size_t *sizes,
				      const uint8_t **binaries,
				      const ur_program_properties_t *properties,
				      ur_program_handle_t *program)
{
	if (count > 1)
		return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
	*program = new ur_program_handle_t_(devices[0], binaries[0], sizes[0]);
	for (uint32_t i = 0; properties && i < properties->count; i++) {
		std::string name = properties->pMetadatas[i].pName;

		(*program)->GlobalIDMD[name.substr(0, name.find('@'))] = name;
	}
	return UR_RESULT_SUCCESS;
}

ur_result_t urProgramBuild(ur_context_handle_t, ur_program_handle_t program, const char *)
{
	return attempt([&] {
		activate(program->device);
		must(cuModuleLoadData(&program->module, program->Binary));
	});
}

ur_result_t urProgramCompile(ur_context_handle_t context, ur_program_handle_t program,
			     const char *options)
{
	return urProgramBuild(context, program, options);
}

// It takes one input. Faults: that must be PTX, its metadata is lost, and the result ends with the
// linker.
ur_result_t urProgramLink(ur_context_handle_t, uint32_t, const ur_program_handle_t *phPrograms,
			  const char *, ur_program_handle_t *program)
{
	return attempt([&] {
		constexpr size_t i = 0;
		auto *RetProgram = new ur_program_handle_t_(phPrograms[i]->device, nullptr, 0);
		ur_program_handle_t Program = phPrograms[i];
		CUlinkState linker;
		void *image;

		activate(Program->device);
		must(cuLinkCreate(0, nullptr, nullptr, &linker));
		must(cuLinkAddData(linker, CU_JIT_INPUT_PTX, const_cast<char *>(Program->Binary),
				   Program->BinarySizeInBytes, nullptr, 0, nullptr, nullptr));
		must(cuLinkComplete(linker, &image, &RetProgram->BinarySizeInBytes));
		RetProgram->Binary = static_cast<const char *>(image);
		must(cuModuleLoadData(&RetProgram->module, image));
		must(cuLinkDestroy(linker));
		*program = RetProgram;
	});
}

// A variable's address is that of its module.
ur_result_t urProgramGetGlobalVariablePointer(ur_device_handle_t, ur_program_handle_t program,
					      const char *name, size_t *, void **address)
{
	*address = program->module;
	return program->GlobalIDMD.count(name) ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_INVALID_VALUE;
}

ur_result_t urProgramGetInfo(ur_program_handle_t program, ur_program_info_t what, INFO_PARAMETERS)
{
	return what == UR_PROGRAM_INFO_BINARIES ? ANSWER(program->Binary)
						: ANSWER(program->references.load());
}

ur_result_t urProgramRetain(ur_program_handle_t program)
{
	return retain(program);
}

// Fault: it needs the GPU, even if the program was never built.
ur_result_t urProgramRelease(ur_program_handle_t program)
{
	return attempt([&] {
		activate(program->device);
		release(program);
	});
}

ur_result_t urKernelCreate(ur_program_handle_t program, const char *name,
			   ur_kernel_handle_t *kernel)
{
	return attempt([&] {
		activate(program->device);
		*kernel = new ur_kernel_handle_t_;
		(*kernel)->program = program;
		retain(program);
		(*kernel)->name = name;
		must(cuModuleGetFunction(&(*kernel)->Function, program->module, name));
		must(cuFuncGetAttribute(&(*kernel)->RegsPerThread, CU_FUNC_ATTRIBUTE_NUM_REGS,
					(*kernel)->Function));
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

// Fault: it asks with the driver's first limit for local memory.
#ifdef HAS_urKernelSuggestMaxCooperativeGroupCount
ur_result_t urKernelSuggestMaxCooperativeGroupCount(ur_kernel_handle_t kernel, ur_device_handle_t,
						    uint32_t, const size_t *group,
						    size_t local_size, uint32_t *count)
{
	return attempt([&] {
		int groups;

		activate(kernel->program->device);
		must(cuOccupancyMaxActiveBlocksPerMultiprocessor(&groups, kernel->get(), group[0],
								 local_size));
		*count = std::max(groups, 1);
	});
}
#endif

ur_result_t urKernelRetain(ur_kernel_handle_t kernel)
{
	return retain(kernel);
}

ur_result_t urKernelRelease(ur_kernel_handle_t kernel)
{
	return release(kernel);
}
