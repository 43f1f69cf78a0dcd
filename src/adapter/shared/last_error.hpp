// Lets a mend fail with a message, which libsycl puts into the exception that it throws.
#pragma once

#include <cstdio>

#include "adapter/shared/last_error_owner.hpp"
#include "adapter/shared/mend.hpp"

namespace urpack::last_error
{

inline thread_local char message[256];
inline thread_local ur_result_t code;

// Returns the result for which libsycl asks for the message.
inline ur_result_t set(ur_result_t error, const char *text)
{
	std::snprintf(message, sizeof(message), "oneapi-ur: %s", text);
	code = error;
	is_ours = true;
	return UR_RESULT_ERROR_ADAPTER_SPECIFIC;
}

// Up to oneAPI 2025.3 libsycl takes the code from this call's result, and 2025.2 takes success for
// a mere warning.
inline void install()
{
#ifdef URPACK_TABLE_Global
#define LAST_ERROR_SLOT Global.pfnAdapterGetLastError
#else
#define LAST_ERROR_SLOT Adapter.pfnGetLastError
#endif

	WRAP(LAST_ERROR_SLOT, [](auto original, auto adapter, const char **text, int32_t *error) {
		if (!is_ours)
			return original(adapter, text, error);
		*text = message;
		*error = code;
		return code;
	});
}

} // namespace urpack::last_error
