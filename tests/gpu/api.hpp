// The CUDA devices, through the Unified Runtime and with no SYCL above it. The interface changes
// with oneAPI's release, which is given as in -DRELEASE=20262.
#pragma once

#include <cstdlib>
#include <cuda.h>
#include <string>
#include <vector>
#if __has_include(<unified-runtime/ur_api.h>)
#include <unified-runtime/ur_api.h>
#else
#include <ur_api.h>
#endif

#include "support.hpp"

#ifndef RELEASE
#define RELEASE 20253
#endif

#define MUST(call)                                                                                 \
	do {                                                                                       \
		if (int status = (call)) {                                                         \
			std::printf("%s gave %d\n", #call, status);                                \
			std::exit(2);                                                              \
		}                                                                                  \
	} while (0)

#define PTX_HEAD ".version 7.0\n.target sm_52\n.address_size 64\n"

// A kernel that takes one integer and does nothing.
constexpr char idle_ptx[] = PTX_HEAD ".visible .entry idle(.param .u32 unused) { ret; }\n";

struct argument {
	enum {
		VALUE,
		BUFFER,
		LOCAL
	} kind;
	size_t size;
	const void *value;
	ur_mem_handle_t buffer;
	ur_mem_flags_t access = UR_MEM_FLAG_READ_WRITE;
};

using arguments = std::vector<argument>;

#if RELEASE >= 20260
inline std::vector<ur_exp_kernel_arg_properties_t> describe(const arguments &given)
{
	constexpr ur_exp_kernel_arg_type_t types[] = { UR_EXP_KERNEL_ARG_TYPE_VALUE,
						       UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ,
						       UR_EXP_KERNEL_ARG_TYPE_LOCAL };
	std::vector<ur_exp_kernel_arg_properties_t> list;

	for (const argument &one : given) {
		list.push_back({ UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES, nullptr,
				 types[one.kind], uint32_t(list.size()), one.size });
		if (one.kind == argument::BUFFER)
			list.back().value.memObjTuple = { one.buffer, one.access };
		else
			list.back().value.value = one.value;
	}
	return list;
}
#endif

#if RELEASE < 20262
inline ur_result_t set_arguments(ur_kernel_handle_t kernel, const arguments &given)
{
	ur_result_t result = UR_RESULT_SUCCESS;

	for (uint32_t i = 0; i < given.size() && !result; i++) {
		const argument &one = given[i];
		ur_kernel_arg_mem_obj_properties_t properties = {
			UR_STRUCTURE_TYPE_KERNEL_ARG_MEM_OBJ_PROPERTIES, nullptr, one.access
		};

		if (one.kind == argument::BUFFER)
			result = urKernelSetArgMemObj(kernel, i, &properties, one.buffer);
		else if (one.kind == argument::LOCAL)
			result = urKernelSetArgLocal(kernel, i, one.size, nullptr);
		else
			result = urKernelSetArgValue(kernel, i, one.size, nullptr, one.value);
	}
	return result;
}
#endif

struct runtime {
	std::vector<ur_device_handle_t> devices;
	ur_device_handle_t device; // the last, so that a mistaken GPU 0 shows
	ur_context_handle_t context; // of all devices, as SYCL's default context is
	ur_queue_handle_t queue;
	ur_adapter_handle_t adapter;

	// UR_ADAPTERS_FORCE_LOAD names the adapter, so that it is the only one.
	runtime()
	{
		ur_platform_handle_t platform;
		uint32_t count;

		MUST(urLoaderInit(0, nullptr));
		MUST(urAdapterGet(1, &adapter, nullptr));
#if RELEASE < 20253
		MUST(urPlatformGet(&adapter, 1, 1, &platform, nullptr));
#else
		MUST(urPlatformGet(adapter, 1, &platform, nullptr));
#endif
		MUST(urDeviceGet(platform, UR_DEVICE_TYPE_GPU, 0, nullptr, &count));
		devices.resize(count);
		MUST(urDeviceGet(platform, UR_DEVICE_TYPE_GPU, count, devices.data(), nullptr));
		MUST(urContextCreate(count, devices.data(), nullptr, &context));
		device = devices.back();
		queue = queue_on(device);
		print_adapter();
	}

	ur_queue_handle_t queue_on(ur_device_handle_t gpu, ur_queue_flags_t flags = 0)
	{
		ur_queue_properties_t properties = { UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, nullptr,
						     flags };
		ur_queue_handle_t made;

		MUST(urQueueCreate(context, gpu, &properties, &made));
		return made;
	}

	ur_program_handle_t program(const char *ptx)
	{
		auto *bytes = reinterpret_cast<const uint8_t *>(ptx);
		size_t size = std::strlen(ptx) + 1;
		ur_program_handle_t made;

		MUST(urProgramCreateWithBinary(context, 1, &device, &size, &bytes, nullptr, &made));
		return made;
	}

	ur_kernel_handle_t kernel(const char *ptx, const char *name)
	{
		ur_program_handle_t holder = program(ptx);
		ur_kernel_handle_t made;

		MUST(urProgramBuild(context, holder, nullptr));
		MUST(urKernelCreate(holder, name, &made));
		return made;
	}

	// Its argument is set, by one launch.
	ur_kernel_handle_t idle_kernel()
	{
		ur_kernel_handle_t idle = kernel(idle_ptx, "idle");
		int zero = 0;

		MUST(try_launch(idle, { { argument::VALUE, sizeof(zero), &zero } }));
		return idle;
	}

	ur_result_t try_launch(ur_kernel_handle_t kernel, const arguments &given,
			       ur_event_handle_t *event = nullptr,
			       std::initializer_list<size_t> range = { 1 },
			       const size_t *group = nullptr,
			       const std::vector<ur_event_handle_t> &after = {})
	{
		size_t offset[3] = {};
		auto *dependencies = after.empty() ? nullptr : after.data();

#if RELEASE >= 20260
		auto list = describe(given);

		return urEnqueueKernelLaunchWithArgsExp(
			queue, kernel, range.size(), offset, range.begin(), group, list.size(),
			list.data(), nullptr, after.size(), dependencies, event);
#else
		if (ur_result_t error = set_arguments(kernel, given))
			return error;
		return urEnqueueKernelLaunch(queue, kernel, range.size(), offset, range.begin(),
					     group,
#if RELEASE == 20253
					     0, nullptr,
#endif
					     after.size(), dependencies, event);
#endif
	}

	void launch(ur_kernel_handle_t kernel, ur_event_handle_t *event = nullptr)
	{
		MUST(try_launch(kernel, {}, event));
	}
};
