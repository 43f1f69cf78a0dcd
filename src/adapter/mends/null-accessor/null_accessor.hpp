// The source sets the argument of an empty accessor with no bytes at all. The kernel then gets the
// last launch's pointer, and that launch's buffer, which may be freed, is still moved between GPUs.
#pragma once

#include <algorithm>
#include <cstddef>

namespace urpack
{

template <class Buffers>
void null_if_empty(size_t index, size_t &size, const void *&value, Buffers &buffers)
{
	static const void *const null = nullptr;
	auto is_replaced = [index](const auto &buffer) { return size_t(buffer.Index) == index; };

	if (size || value)
		return;
	size = sizeof(null);
	value = &null;
	buffers.erase(std::remove_if(buffers.begin(), buffers.end(), is_replaced), buffers.end());
}

} // namespace urpack
