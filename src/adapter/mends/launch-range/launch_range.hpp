// Two divisions by zero. The source takes a range for empty only by its first side, and divides by
// the others. And libsycl explains UR_RESULT_ERROR_INVALID_VALUE by dividing the range by the
// work-group, which is zero where the program gave none.
#pragma once

#include <algorithm>

#include "adapter/shared/arguments.hpp"
#include "adapter/shared/last_error.hpp"

namespace urpack::launch_range
{

inline bool is_empty(uint32_t dimensions, const size_t *range)
{
	return range && dimensions <= 3 && std::count(range, range + dimensions, 0);
}

inline ur_result_t explain_refusal(uint32_t dimensions, const size_t *range)
{
	constexpr size_t most_groups = 65535;
	size_t longest = 0;
	char text[240] = "the driver refused the launch for an invalid value";

	// SYCL's last dimension is the first here, and only that may have more groups.
	for (uint32_t i = 1; i < dimensions; i++)
		longest = std::max(longest, range[i]);
	if (longest > most_groups)
		std::snprintf(text, sizeof(text),
			      "a side of %zu items does not divide into at most %zu work-groups, "
			      "which is the GPU's limit in every dimension but the last; make it "
			      "the last dimension, or use a range of one dimension",
			      longest, most_groups);
	return last_error::set(UR_RESULT_ERROR_INVALID_WORK_ITEM_SIZE, text);
}

inline void install()
{
	wrap_launches([](auto original, auto target, auto kernel, uint32_t dimensions,
			 const size_t *offset, const size_t *range, const size_t *group,
			 auto... rest) {
		static constexpr size_t nothing[3] = {};

		if (is_empty(dimensions, range))
			range = nothing;

		ur_result_t result =
			original(target, kernel, dimensions, offset, range, group, rest...);

		if (result == UR_RESULT_ERROR_INVALID_VALUE && !group)
			return explain_refusal(dimensions, range);
		return result;
	});
	// An empty range becomes an empty node, which has no handle and cannot trade places with a
	// kernel's node.
	WRAP(CommandBufferExp.pfnUpdateKernelLaunchExp,
	     [](auto original, auto graph, uint32_t count, auto *updates) {
		     for (auto *update = updates; update != updates + count; update++)
			     if (!update->hCommand ||
				 is_empty(update->newWorkDim, update->pNewGlobalWorkSize))
				     return last_error::set(
					     UR_RESULT_ERROR_INVALID_WORK_ITEM_SIZE,
					     "a graph's kernel cannot be updated to or from an "
					     "empty range; make a new graph");
		     return original(graph, count, updates);
	     });
}

} // namespace urpack::launch_range
