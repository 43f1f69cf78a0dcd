#pragma once

#include <atomic>
#include <cstring>
#include <cuda.h>
#include <vector>

#include "ur_api.h"
#include "ur_ddi.h"

struct ddi_getter {
	static const ur_dditable_t *value();
};

// The loader finds an adapter's functions through the first word of each handle.
struct handle {
	const ur_dditable_t *tables = ddi_getter::value();
	std::atomic<uint32_t> references{ 1 };
};

inline void must(CUresult result)
{
	if (result == CUDA_ERROR_INVALID_VALUE)
		throw UR_RESULT_ERROR_INVALID_VALUE;
	if (result != CUDA_SUCCESS && result != CUDA_ERROR_DEINITIALIZED)
		throw UR_RESULT_ERROR_UNKNOWN;
}

inline void must(ur_result_t result)
{
	if (result != UR_RESULT_SUCCESS)
		throw result;
}

// The queue mend checks its own calls of the driver with this.
void checkErrorUR(CUresult result, const char *function, int line, const char *file);

// The names by which the edits of mends check a result.
#define UR_CHECK_ERROR(call) must(call)
#define SAMPLE_CALL(call)                                                                          \
	do {                                                                                       \
		if (ur_result_t failure = (call))                                                  \
			return failure;                                                            \
	} while (0)

void setErrorMessage(const char *message, int32_t code);

template <class Work> ur_result_t attempt(Work work)
{
	try {
		work();
		return UR_RESULT_SUCCESS;
	} catch (ur_result_t error) {
		return error;
	}
}

inline ur_result_t retain(handle *object)
{
	object->references++;
	return UR_RESULT_SUCCESS;
}

template <class Object> ur_result_t release(Object *object)
{
	if (--object->references == 0)
		delete object;
	return UR_RESULT_SUCCESS;
}

#define INFO_PARAMETERS size_t room, void *value, size_t *needed
#define ANSWER(...) give_info(__VA_ARGS__, room, value, needed)
#define WAIT_PARAMETERS uint32_t count, const ur_event_handle_t *list, ur_event_handle_t *event

// Pads with zeros, so that 0 answers any question.
template <class Data> ur_result_t give_info(const Data &data, INFO_PARAMETERS)
{
	if (value) {
		memset(value, 0, room);
		memcpy(value, &data, sizeof(data) < room ? sizeof(data) : room);
	}
	if (needed)
		*needed = sizeof(data);
	return UR_RESULT_SUCCESS;
}

template <class Handle>
ur_result_t give_list(const std::vector<Handle> &all, uint32_t room, Handle *handles,
		      uint32_t *count)
{
	for (uint32_t i = 0; handles && i < room && i < all.size(); i++)
		handles[i] = all[i];
	if (count)
		*count = all.size();
	return UR_RESULT_SUCCESS;
}
