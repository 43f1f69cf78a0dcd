// Contexts.
#include "context.hpp"

ur_result_t urContextCreate(uint32_t count, const ur_device_handle_t *devices,
			    const ur_context_properties_t *, ur_context_handle_t *context)
{
	return attempt([&] { *context = new ur_context_handle_t_({ devices, devices + count }); });
}

ur_result_t urContextRetain(ur_context_handle_t context)
{
	return retain(context);
}

ur_result_t urContextRelease(ur_context_handle_t context)
{
	return release(context);
}

// Fault: it has no 2D fill.
ur_result_t urContextGetInfo(ur_context_handle_t context, ur_context_info_t what, INFO_PARAMETERS)
{
	auto &devices = context->devices;

	if (what == UR_CONTEXT_INFO_NUM_DEVICES)
		return ANSWER(uint32_t(devices.size()));
	if (what != UR_CONTEXT_INFO_DEVICES)
		return ANSWER(false);
	if (needed)
		*needed = devices.size() * sizeof(devices[0]);
	return give_list(devices, room / sizeof(devices[0]), (ur_device_handle_t *)value, nullptr);
}

// Fault: it is always the first GPU's.
ur_result_t urContextGetNativeHandle(ur_context_handle_t context, ur_native_handle_t *native)
{
	return attempt(
		[&] { *native = ur_native_handle_t(context->devices[0]->getNativeContext()); });
}
