// The source has no 2D fill, so libsycl runs a kernel of its own with a work-item for each element.
//
// No adapter offers libsycl this operation, and it has two faults in using one:
// - It passes the pitch and the width in elements, where the API says bytes. So the operation is
//   offered only in a process that has libsycl, and takes elements.
// - It cannot put the operation into a graph, where it can put its own kernel. So the offer ends
//   when a program first makes a graph, which shows as libsycl asking whether the device has them.
#pragma once

#include <atomic>
#include <link.h>

#include "adapter/shared/pattern.hpp"

namespace urpack::fill_2d
{

inline std::atomic<bool> graphs_in_use;

inline bool has_libsycl()
{
	auto is_libsycl = [](dl_phdr_info *library, size_t, void *) -> int {
		return std::strstr(library->dlpi_name, "/libsycl.so.") != nullptr;
	};
	static const bool found = dl_iterate_phdr(is_libsycl, nullptr);

	return found;
}

inline void install()
{
	pattern::take_over_memsets();
	WRAP(Device.pfnGetInfo, [](auto original, auto device, auto what, auto... rest) {
		if (what == UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP)
			graphs_in_use = true;
		return original(device, what, rest...);
	});
	WRAP(Context.pfnGetInfo, [](auto original, auto context, auto what, auto... rest) {
		if (what != UR_CONTEXT_INFO_USM_FILL2D_SUPPORT || !has_libsycl() || graphs_in_use)
			return original(context, what, rest...);
		return answer(ur_bool_t(true), rest...);
	});
	WRAP(Enqueue.pfnUSMFill2D, [](auto original, ur_queue_handle_t queue, void *to,
				      size_t pitch, size_t period, const void *bytes, size_t width,
				      size_t height, auto... rest) {
		if (!has_libsycl())
			return original(queue, to, pitch, period, bytes, width, height, rest...);
		if (!period || !width || !height || pitch < width)
			return UR_RESULT_ERROR_INVALID_SIZE;

		pattern::request job = { static_cast<const unsigned char *>(bytes),
					 period,
					 { nullptr, pitch * period, width * period, height } };

		return pattern::fill_through(job, [&] {
			return mended.Enqueue.pfnUSMFill(queue, to, 1, bytes, width, rest...);
		});
	});
}

} // namespace urpack::fill_2d
