// The source tells the driver's linker that each input is PTX, but the compiler makes fatbins.
// Their machine code is already linked, so the linker gets only their PTX.
#pragma once

#include "adapter/shared/cuda/fatbin.hpp"
#include "adapter/shared/mend.hpp"

namespace urpack::program_link
{

inline void install()
{
	WRAP_CALL(cuLinkAddData, [](auto original, CUlinkState linker, CUjitInputType type,
				    void *image, size_t size, auto... rest) {
		std::vector<char> ptx = fatbin::ptx_only(image, size);

		if (ptx.empty())
			return original(linker, type, image, size, rest...);
		return original(linker, CU_JIT_INPUT_FATBINARY, ptx.data(), ptx.size(), rest...);
	});
}

} // namespace urpack::program_link
