// What the queue needs of CUDA and of HIP, where the two differ in more than their prefix.
#pragma once

#include "adapter/shared/mend.hpp"
#ifndef __HIP_PLATFORM_AMD__
#include "adapter/shared/cuda/gpus.hpp"
#endif

// The source's check. It logs an error as the user has asked, and throws it as a ur_result_t. It
// ignores the error of a driver that has shut down at exit.
void checkErrorUR(urpack::driver::result result, const char *function, int line, const char *file);

#define CHECK_DRIVER(call)                                                                         \
	do {                                                                                       \
		if (driver::result failure = (call))                                               \
			checkErrorUR(failure, __func__, __LINE__, __FILE__);                       \
	} while (0)

namespace urpack::queue
{

#ifdef __HIP_PLATFORM_AMD__

constexpr driver::result not_ready = hipErrorNotReady;
constexpr unsigned non_blocking_stream = hipStreamNonBlocking;
constexpr unsigned untimed_event = hipEventDisableTiming;
#define CREATE_EVENT hipEventCreateWithFlags
#define GET_PRIORITY_RANGE hipDeviceGetStreamPriorityRange

class gpu
{
      public:
	explicit gpu(ur_device_handle_t device)
	{
		check(unmended.Device.pfnGetNativeHandle(device, &number));
	}

	// Makes it the thread's current GPU, and leaves it so, as the source does.
	void enter() const
	{
		CHECK_DRIVER(hipSetDevice(int(number)));
	}

      private:
	ur_native_handle_t number = 0;
};

#else

constexpr driver::result not_ready = CUDA_ERROR_NOT_READY;
constexpr unsigned non_blocking_stream = CU_STREAM_NON_BLOCKING;
constexpr unsigned untimed_event = CU_EVENT_DISABLE_TIMING;
#define CREATE_EVENT cuEventCreate
#define GET_PRIORITY_RANGE cuCtxGetStreamPriorityRange

class gpu
{
      public:
	explicit gpu(ur_device_handle_t device) : context(gpus::context_of(device))
	{
	}

	// Makes it the thread's current GPU, and leaves it so, as the source does. The program may
	// have chosen another since the last call, so the driver must be asked.
	void enter() const
	{
		CUcontext current = nullptr;

		CHECK_DRIVER(cuCtxGetCurrent(&current));
		if (current != context)
			CHECK_DRIVER(cuCtxSetCurrent(context));
	}

      private:
	CUcontext context;
};

#endif

// For the result of a query.
inline bool is_ready(driver::result result)
{
	if (result == not_ready)
		return false;
	CHECK_DRIVER(result);
	return true;
}

// On the current GPU. The result is null if the driver has shut down.
inline driver::stream create_stream(ur_queue_flags_t flags)
{
	constexpr ur_queue_flags_t with_default_stream =
		UR_QUEUE_FLAG_USE_DEFAULT_STREAM | UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM;
	driver::stream made = nullptr;
	int priority = 0;

	if (flags & UR_QUEUE_FLAG_PRIORITY_HIGH)
		CHECK_DRIVER(GET_PRIORITY_RANGE(nullptr, &priority));
	else if (flags & UR_QUEUE_FLAG_PRIORITY_LOW)
		CHECK_DRIVER(GET_PRIORITY_RANGE(&priority, nullptr));
	CHECK_DRIVER(DRIVER(StreamCreateWithPriority)(
		&made, flags & with_default_stream ? 0 : non_blocking_stream, priority));
	return made;
}

} // namespace urpack::queue
