// The compiler gives a program's GPU code to the adapter as a "fatbin": a header, and then entries
// that each hold PTX or machine code.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace urpack::fatbin
{

struct header {
	uint32_t magic;
	uint16_t version, size;
	uint64_t entries_size;
};

struct entry_start {
	uint16_t kind, version;
	uint32_t header_size;
	uint64_t content_size;
};

// A fatbin with only the PTX of this one, so that the driver must compile it. It is empty where the
// image is no fatbin that is known here, or has no PTX.
inline std::vector<char> ptx_only(const void *image, size_t size)
{
	constexpr uint32_t magic = 0xba55ed50;
	constexpr uint16_t ptx = 1;
	auto *bytes = static_cast<const char *>(image);
	header head = {};

	if (size >= sizeof(head))
		std::memcpy(&head, bytes, sizeof(head));
	if (head.magic != magic || head.version != 1 || head.size != sizeof(head) ||
	    head.entries_size > size - sizeof(head))
		return {};

	std::vector<char> kept(sizeof(head));
	const char *at = bytes + sizeof(head), *end = at + head.entries_size;

	for (entry_start entry; size_t(end - at) >= sizeof(entry);) {
		std::memcpy(&entry, at, sizeof(entry));

		size_t left = end - at;

		if (entry.header_size < sizeof(entry) || entry.header_size > left ||
		    entry.content_size > left - entry.header_size)
			return {};

		const char *next = at + entry.header_size + entry.content_size;

		if (entry.kind == ptx)
			kept.insert(kept.end(), at, next);
		at = next;
	}
	head.entries_size = kept.size() - sizeof(head);
	std::memcpy(kept.data(), &head, sizeof(head));
	return head.entries_size ? kept : std::vector<char>();
}

} // namespace urpack::fatbin
