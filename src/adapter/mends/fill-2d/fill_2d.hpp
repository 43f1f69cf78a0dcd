// The source has no 2D fill, so libsycl runs a kernel of its own, which takes ten times as long.
//
// No other adapter offers libsycl this operation, and it has two faults in using one:
// - It passes the pitch and the width in elements, where the interface says bytes. An adapter
//   cannot tell which it gets, so the offer is made only to builds of libsycl known to do so.
// - It cannot put the operation into a graph, where it can put its own kernel. So the offer ends
//   when a program first makes a graph, which shows as libsycl asking whether the device has them.
#pragma once

#include <atomic>
#include <link.h>

#include "adapter/mends/fill/fill.hpp"

namespace urpack::fill_2d
{

// The fingerprints of Intel's builds. tests/mends/test_fill_2d.py shows the units of each.
constexpr uint64_t known_builds[] = {
	0x4735f4df95ce1b3e, // 2025.2.0
	0xd447c9983b380278, // 2025.3.2
	0xa872245bffaf10a6, // 2026.0.0
	0xbb64af5dfd905515, // 2026.1.0
	0x35e8bb6a97a458db, // 2026.1.2
	0x2572c155168532fd, // 2026.2.1
};

// Intel's libsycl has no build id, and its file may have been replaced since it was loaded. So this
// is a hash of its code in memory, which takes a few milliseconds.
inline uint64_t fingerprint(const dl_phdr_info &library)
{
	auto *end = library.dlpi_phdr + library.dlpi_phnum;
	auto *code = std::find_if(library.dlpi_phdr, end, [](const ElfW(Phdr) & segment) {
		return segment.p_type == PT_LOAD && segment.p_flags == (PF_R | PF_X);
	});

	if (code == end)
		return 0;

	auto *bytes = reinterpret_cast<const char *>(library.dlpi_addr + code->p_vaddr);
	uint64_t hash = code->p_filesz, word;

	for (size_t at = 0; at + sizeof(word) <= code->p_filesz; at += sizeof(word)) {
		std::memcpy(&word, bytes + at, sizeof(word));
		hash = (hash ^ word) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return hash;
}

// Whether the process has a libsycl, and none that is unknown.
inline bool libsycl_is_known()
{
	static const bool known = [] {
		bool found = false;
		auto is_unknown = [](dl_phdr_info *library, size_t, void *any) -> int {
			if (!std::strstr(library->dlpi_name, "/libsycl.so") &&
			    !std::strstr(library->dlpi_name, "/libsycl-preview.so"))
				return false;
			*static_cast<bool *>(any) = true;
			return !std::count(std::begin(known_builds), std::end(known_builds),
					   fingerprint(*library));
		};

		return !dl_iterate_phdr(is_unknown, &found) && found;
	}();

	return known;
}

struct rows {
	fill::request first;
	size_t pitch, height;
};

// Uses a memset or the fill kernel where it can, and doubles the rows by copies for the rest.
inline driver::result write(const rows &all, char *to, driver::stream stream)
try {
	fill::in_stream target{ stream };
	fill::request first = all.first;

	first.to = to;
	if (all.pitch == first.size || all.height == 1) {
		first.size *= all.height;
		return fill::write(target, first);
	}
	if (fill::shortest_period(first) == 1)
		return target.set_rows(to, all.pitch, first.size, all.height, *first.bytes);

	fill::request block = first;

	block.pitch = all.pitch;
	block.rows = std::min(all.height, fill::most_rows);
	if (!fill::run_kernel(target, block)) {
		block.rows = 1;
		fill::must(fill::write(target, first));
	}
	for (size_t done = block.rows; done < all.height; done *= 2)
		fill::must(target.copy_rows(to + done * all.pitch, to, all.pitch, first.size,
					    std::min(done, all.height - done)));
	return driver::success;
} catch (driver::result error) {
	return error;
}

// As in fill.hpp, the source is asked for a fill with one byte, and its memset is taken over.
inline thread_local const rows *pending;
inline std::atomic<bool> graphs_in_use;

inline ur_result_t fill_rows(ur_queue_handle_t queue, void *to, size_t pitch, size_t period,
			     const void *bytes, size_t width, size_t height, uint32_t count,
			     const ur_event_handle_t *dependencies, ur_event_handle_t *event)
{
	if (!period || !width || !height || pitch < width)
		return UR_RESULT_ERROR_INVALID_SIZE;

	const rows all = { { static_cast<const unsigned char *>(bytes), period, width * period },
			   pitch * period,
			   height };
	scoped_value asking(pending, &all);

	check(mended.Enqueue.pfnUSMFill(queue, to, 1, bytes, width, count, dependencies, event));
	return pending ? UR_RESULT_ERROR_UNKNOWN : UR_RESULT_SUCCESS;
}

inline void install()
{
	WRAP_DRIVER(MemsetD8Async, [](auto original, driver::address to, unsigned char value,
				      size_t size, driver::stream stream) {
		if (!pending)
			return original(to, value, size, stream);
		return write(*std::exchange(pending, nullptr), reinterpret_cast<char *>(to),
			     stream);
	});
	WRAP(Device.pfnGetInfo, [](auto original, auto device, auto what, auto... rest) {
		if (what == UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP)
			graphs_in_use = true;
		return original(device, what, rest...);
	});
	WRAP(Context.pfnGetInfo, [](auto original, auto context, auto what, auto... rest) {
		if (what == UR_CONTEXT_INFO_USM_FILL2D_SUPPORT && !graphs_in_use &&
		    libsycl_is_known())
			return answer(ur_bool_t(true), rest...);
		return original(context, what, rest...);
	});
	WRAP(Enqueue.pfnUSMFill2D, [](auto original, auto... arguments) {
		return libsycl_is_known() ? fill_rows(arguments...) : original(arguments...);
	});
}

} // namespace urpack::fill_2d
