// libsycl gives a reduction the GPU's largest work-group without asking the kernel. The kernel's
// arguments depend on that size, so the adapter cannot change it. Where the registers do not
// suffice, the driver compiles the kernel's PTX again with fewer of them.
#pragma once

#include <cuda.h>
#include <mutex>
#include <string>

#include "adapter/shared/cuda/fatbin.hpp"

namespace urpack::heavy_reduction
{

constexpr size_t group_registers = 65536, largest_group = 1024;

// A program's code, compiled so that every kernel can have the largest work-group.
class light_module
{
      public:
	~light_module()
	{
		if (module)
			cuModuleUnload(module);
	}

	// Null if the image has no PTX, or the driver does not compile it.
	CUfunction kernel(const void *image, size_t size, const std::string &name)
	{
		std::lock_guard<std::mutex> hold(lock);
		CUfunction found = nullptr;

		if (!module)
			load(fatbin::ptx_only(image, size));
		if (!module || cuModuleGetFunction(&found, module, name.c_str()))
			return nullptr;
		return found;
	}

      private:
	std::mutex lock;
	CUmodule module = nullptr;

	void load(const std::vector<char> &ptx)
	{
		CUjit_option option = CU_JIT_MAX_REGISTERS;
		void *value = reinterpret_cast<void *>(group_registers / largest_group);

		if (ptx.empty() || cuModuleLoadDataEx(&module, ptx.data(), 1, &option, &value))
			module = nullptr;
	}
};

// A GPU hands registers out 8 at a time, to 4 warps at a time.
inline bool fits(size_t registers, size_t group)
{
	return (registers + 7) / 8 * 8 * ((group + 127) / 128 * 128) <= group_registers;
}

// Any other kernel must be refused, since its program chose the size and may count on the error.
inline bool is_reduction(const char *name)
{
	return std::strstr(name, "6detail16NDRangeReduction") ||
	       std::strstr(name, "6detail9reduction7MainKrn");
}

// `launched` is the source's copy of the kernel's function. The GPU's context is current.
template <class Kernel> void fit(Kernel &kernel, CUfunction &launched, size_t group)
{
	auto &program = *kernel.getProgram();

	// A second module would have device_global variables of its own.
	if (fits(kernel.RegsPerThread, group) || group > largest_group ||
	    !is_reduction(kernel.getName()) || !program.GlobalIDMD.empty())
		return;

	auto light = [&](const char *suffix) {
		return program.urpack_light.kernel(&program.Binary[0], program.BinarySizeInBytes,
						   kernel.getName() + std::string(suffix));
	};
	CUfunction function = light("");

	if (!function ||
	    cuFuncGetAttribute(&kernel.RegsPerThread, CU_FUNC_ATTRIBUTE_NUM_REGS, function))
		return;
	launched = kernel.Function = function;
	kernel.FunctionWithOffsetParam = light("_with_offset");
}

} // namespace urpack::heavy_reduction
