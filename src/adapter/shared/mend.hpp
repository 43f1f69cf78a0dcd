// What a function mend is written with. Its file defines urpack::NAME::install(), where NAME is the
// mend's name with underscores, and that wraps operations or driver calls:
//
//	WRAP(Queue.pfnFinish, [](auto original, auto queue) { return original(queue); });
//
// Mends are installed by their Order, so a later one is called first and its
// `original` is the earlier one. install() runs inside every SYCL program as the loader opens the
// adapter: it must not call the driver.
//
// All function mends are one translation unit, which sees none of the source's own headers.
#pragma once

#include <new>
#include <type_traits>

#include "adapter/shared/driver.hpp"
#include "urpack-api.hpp" // generated: ur_api.h, ur_ddi.h, URPACK_TABLE_*, the answers of UR_HAS

// For #if: whether the source's ur_api.h has this function, type or constant.
#define UR_HAS(name) UR_HAS_##name

// Takes a slot of the tables. `original` is null where the source left the slot empty. The function
// may throw a ur_result_t, which is then returned.
#define WRAP(slot, ...) urpack::wrap<__COUNTER__>(urpack::mended.slot, __VA_ARGS__)

// Takes the source's calls of a driver function, which the mend must list in its Calls. The calls
// that mends make go straight to the driver.
#define WRAP_CALL(name, ...) urpack::wrap<__COUNTER__>(urpack_call_##name, __VA_ARGS__)

// For a mend that serves both backends: DRIVER(EventDestroy) is cuEventDestroy or hipEventDestroy.
#ifdef __HIP_PLATFORM_AMD__
#define DRIVER(name) hip##name
#define WRAP_DRIVER(name, ...) WRAP_CALL(hip##name, __VA_ARGS__)
#else
#define DRIVER(name) cu##name
#define WRAP_DRIVER(name, ...) WRAP_CALL(cu##name, __VA_ARGS__)
#endif

namespace urpack
{

// The tables as the source fills them, and as the loader gets them.
inline ur_dditable_t unmended, mended;

inline void check(ur_result_t result)
{
	if (result != UR_RESULT_SUCCESS)
		throw result;
}

// The value of a fixed size that one of the GetInfo functions gives.
template <class Value, class Function, class... Arguments>
Value info(Function *get_info, Arguments... arguments)
{
	Value value{};

	check(get_info(arguments..., sizeof(value), &value, nullptr));
	return value;
}

// Answers a GetInfo call.
template <class Value> ur_result_t answer(Value value, size_t room, void *to, size_t *needed)
{
	if (to && room < sizeof(value))
		return UR_RESULT_ERROR_INVALID_SIZE;
	if (to)
		__builtin_memcpy(to, &value, sizeof(value));
	if (needed)
		*needed = sizeof(value);
	return UR_RESULT_SUCCESS;
}

// `use` is different at each place of use, so that each has statics of its own.
template <int use, class Function, class Result, class... Arguments>
void wrap(Result (*&slot)(Arguments...), Function given)
{
	static Result (*const original)(Arguments...) = slot;
	static const Function function = given;

	slot = [](Arguments... arguments) -> Result {
		if constexpr (std::is_same_v<Result, ur_result_t>) {
			try {
				return function(original, arguments...);
			} catch (ur_result_t error) {
				return error;
			} catch (const std::bad_alloc &) {
				return UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
			}
		} else {
			return function(original, arguments...);
		}
	};
}

} // namespace urpack
