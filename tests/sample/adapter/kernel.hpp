#pragma once

#include "memory.hpp"
#include "program.hpp"

// It takes up to four arguments. Fault: each has less room than the driver would take.
struct ur_kernel_handle_t_ : handle {
	using native_type = CUfunction;
	static constexpr size_t MaxParamBytes = 4000u;

	ur_program_handle_t program;
	std::string name;
	native_type Function;
	native_type FunctionWithOffsetParam;
	int RegsPerThread = 0;
	char storage[4][MaxParamBytes] = {};
	void *ArgPointers[4] = { storage[0], storage[1], storage[2], storage[3] };
	size_t ParamSizes[4] = {};
	unsigned local_size = 0;
	struct buffer_argument {
		size_t Index;
		ur_mem_handle_t buffer;
	};
	std::vector<buffer_argument> MemObjArgs;

	~ur_kernel_handle_t_()
	{
		release(program);
	}
	CUfunction get() const
	{
		return Function;
	}
	const char *getName() const
	{
		return name.c_str();
	}
	ur_program_handle_t getProgram() const
	{
		return program;
	}
	// Fault: a later value may be larger than the first.
	void addArg(size_t Index, size_t Size, const void *Arg)
	{
		if (Size > MaxParamBytes)
			throw UR_RESULT_ERROR_OUT_OF_RESOURCES;
		if (!ParamSizes[Index])
			ParamSizes[Index] = Size;
		std::memcpy(ArgPointers[Index], Arg, Size);
	}
	// Fault: with no buffer, the last one stays.
	void set_buffer(size_t index, ur_mem_handle_t buffer)
	{
		if (!buffer)
			return addArg(index, 0, nullptr);

		CUdeviceptr address = buffer->on(program->device);

		auto is_replaced = [&](const buffer_argument &old) { return old.Index == index; };

		MemObjArgs.erase(std::remove_if(MemObjArgs.begin(), MemObjArgs.end(), is_replaced),
				 MemObjArgs.end());
		MemObjArgs.push_back({ index, buffer });
		addArg(index, sizeof(address), &address);
	}
#ifdef HAS_urEnqueueKernelLaunchWithArgsExp
	void set_all(uint32_t count, const ur_exp_kernel_arg_properties_t *arguments)
	{
		for (auto *one = arguments; one < arguments + count; one++)
			if (one->type == UR_EXP_KERNEL_ARG_TYPE_LOCAL)
				local_size = one->size;
			else if (one->type == UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ)
				set_buffer(one->index, one->value.memObjTuple.hMem);
			else
				addArg(one->index, one->size, one->value.value);
	}
#endif
};
