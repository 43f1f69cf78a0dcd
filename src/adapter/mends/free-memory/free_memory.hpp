// The source asks ROCm for the free memory of the thread's current GPU, whichever one is meant.
#pragma once

#include "adapter/shared/mend.hpp"

namespace urpack::free_memory
{

inline void install()
{
	WRAP(Device.pfnGetInfo, [](auto original, auto device, auto what, auto... rest) {
		ur_native_handle_t native = 0;
		int before = 0;

		if (what != UR_DEVICE_INFO_GLOBAL_MEM_FREE)
			return original(device, what, rest...);
		check(unmended.Device.pfnGetNativeHandle(device, &native));
		if (hipGetDevice(&before) != hipSuccess || hipSetDevice(int(native)) != hipSuccess)
			return UR_RESULT_ERROR_INVALID_DEVICE;

		ur_result_t result = original(device, what, rest...);

		(void)hipSetDevice(before);
		return result;
	});
}

} // namespace urpack::free_memory
