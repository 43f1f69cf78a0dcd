// The source keeps only a pointer to a program's binary, and reads it later. Here the pointer is to
// a copy, which lives as long as the program.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "adapter/shared/mend.hpp"

namespace urpack::program_binary
{

using bytes = std::vector<uint8_t>;

struct copies {
	std::mutex lock;
	std::map<ur_program_handle_t, bytes> of;
};

// Never destroyed: libsycl releases programs from its own destructors.
inline copies &kept()
{
	static auto *all = new copies;

	return *all;
}

// The driver reads text, such as PTX, up to a NUL.
inline bytes copy_of(const void *binary, size_t size)
{
	bytes copy(size + 1);

	__builtin_memcpy(copy.data(), binary, size);
	return copy;
}

inline ur_result_t keep(ur_program_handle_t program, bytes &&copy)
{
	std::lock_guard<std::mutex> hold(kept().lock);

	kept().of[program] = std::move(copy);
	return UR_RESULT_SUCCESS;
}

// The linker's result is freed with the linker, before urProgramLink returns.
inline void wrap_linking()
{
#ifndef __HIP_PLATFORM_AMD__
	static thread_local bytes linked;

	WRAP_CALL(cuLinkComplete,
		  [](auto original, CUlinkState linker, void **binary, size_t *size) {
			  CUresult result = original(linker, binary, size);

			  if (result == CUDA_SUCCESS) {
				  linked = copy_of(*binary, *size);
				  *binary = linked.data();
			  }
			  return result;
		  });
	WRAP(Program.pfnLink, [](auto original, auto context, uint32_t count, auto *inputs,
				 const char *options, ur_program_handle_t *program) {
		check(original(context, count, inputs, options, program));
		return keep(*program, std::move(linked));
	});
#endif
}

inline void install()
{
	WRAP(Program.pfnCreateWithBinary,
	     [](auto original, auto context, uint32_t count, auto *devices, size_t *sizes,
		const uint8_t **binaries, auto *properties, ur_program_handle_t *program) {
		     // The source refuses these.
		     if (count != 1 || !binaries[0])
			     return original(context, count, devices, sizes, binaries, properties,
					     program);

		     bytes copy = copy_of(binaries[0], sizes[0]);
		     const uint8_t *start = copy.data();

		     check(original(context, 1, devices, sizes, &start, properties, program));
		     return keep(*program, std::move(copy));
	     });
	wrap_linking();
	WRAP(Program.pfnRelease, [](auto original, ur_program_handle_t program) {
		std::lock_guard<std::mutex> hold(kept().lock);
		auto holders = info<uint32_t>(unmended.Program.pfnGetInfo, program,
					      UR_PROGRAM_INFO_REFERENCE_COUNT);
		ur_result_t result = original(program);

		if (holders == 1)
			kept().of.erase(program);
		return result;
	});
	// A kernel may hold the last reference to its program, and releases that unseen.
	WRAP(Kernel.pfnRelease, [](auto original, ur_kernel_handle_t kernel) {
		auto *get_info = unmended.Kernel.pfnGetInfo;

		if (info<uint32_t>(get_info, kernel, UR_KERNEL_INFO_REFERENCE_COUNT) != 1)
			return original(kernel);

		auto program = info<ur_program_handle_t>(get_info, kernel, UR_KERNEL_INFO_PROGRAM);

		check(mended.Program.pfnRetain(program));

		ur_result_t result = original(kernel);

		mended.Program.pfnRelease(program);
		return result;
	});
}

} // namespace urpack::program_binary
