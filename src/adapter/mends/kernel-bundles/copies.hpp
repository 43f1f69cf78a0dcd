// A program or kernel for several GPUs is one of the source's for each GPU. The program sees only
// that of the "home" GPU. The others are built at their first use, so no idle GPU starts.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "adapter/shared/side_table.hpp"

namespace urpack::kernel_bundles
{

// The tables as they were before this mend.
inline ur_dditable_t below;

class program
{
      public:
	ur_context_handle_t context;
	std::vector<ur_device_handle_t> devices;
	ur_device_handle_t home;
	// Each has a reference of its own. A linked program lacks those that were not yet used.
	std::map<ur_device_handle_t, ur_program_handle_t> copies;
	std::vector<std::shared_ptr<program>> linked_from;
	std::string options; // of the link, or else of the build

	~program()
	{
		for (auto [device, copy] : copies)
			below.Program.pfnRelease(copy);
	}

	// The source has built the home GPU's copy with these options.
	void note_build(const char *given)
	{
		std::lock_guard<std::mutex> hold(lock);

		options = given ? given : "";
		built = { home };
	}

	// The copy for a GPU, in the same state as the home GPU's.
	ur_program_handle_t on(ur_device_handle_t device)
	{
		std::lock_guard<std::mutex> hold(lock);

		if (!has(devices, device))
			throw UR_RESULT_ERROR_INVALID_DEVICE;
		if (!copies.count(device))
			link(device);
		if (!built.empty() && !has(built, device)) {
			check(below.Program.pfnBuild(context, copies[device], options.c_str()));
			built.push_back(device);
		}
		return copies[device];
	}

	// A copy that holds the GPU's binary, which it does before it is built.
	ur_program_handle_t binary_on(ur_device_handle_t device)
	{
		return linked_from.empty() ? copies.at(device) : on(device);
	}

	static bool has(const std::vector<ur_device_handle_t> &all, ur_device_handle_t device)
	{
		return std::find(all.begin(), all.end(), device) != all.end();
	}

      private:
	std::mutex lock;
	std::vector<ur_device_handle_t> built;

	void link(ur_device_handle_t device)
	{
		std::vector<ur_program_handle_t> inputs;
		ur_program_handle_t linked;

		for (auto &input : linked_from)
			inputs.push_back(input->on(device));
		check(below.Program.pfnLink(context, inputs.size(), inputs.data(), options.c_str(),
					    &linked));
		copies[device] = linked;
	}
};

class kernel
{
      public:
	using setter = std::function<ur_result_t(ur_kernel_handle_t)>;

	kernel(std::shared_ptr<program> from, const char *name, ur_kernel_handle_t at_home)
	    : from(from), name(name), copies{ { from->home, at_home } }
	{
		below.Kernel.pfnRetain(at_home);
	}

	~kernel()
	{
		for (auto [device, copy] : copies)
			below.Kernel.pfnRelease(copy);
	}

	ur_kernel_handle_t on(ur_device_handle_t device)
	{
		std::lock_guard<std::mutex> hold(lock);
		ur_kernel_handle_t made;

		if (!copies.count(device)) {
			check(below.Kernel.pfnCreate(from->on(device), name.c_str(), &made));
			copies[device] = made;
		}
		return copies[device];
	}

	// An argument that is set apart from a launch waits here until the launch's GPU is known.
	ur_result_t keep_argument(uint32_t index, setter set)
	{
		std::lock_guard<std::mutex> hold(lock);

		arguments[index] = std::move(set);
		return UR_RESULT_SUCCESS;
	}

	void pass_arguments_to(ur_kernel_handle_t copy)
	{
		std::lock_guard<std::mutex> hold(lock);

		for (auto &[index, set] : arguments)
			check(set(copy));
	}

      private:
	std::mutex lock;
	std::shared_ptr<program> from;
	std::string name;
	std::map<ur_device_handle_t, ur_kernel_handle_t> copies;
	std::map<uint32_t, setter> arguments;
};

} // namespace urpack::kernel_bundles
