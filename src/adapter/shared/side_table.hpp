// What a mend knows of some of the source's objects. An entry lives until the program releases the
// object for the last time, which the table tells by counting the program's references itself.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "adapter/shared/mend.hpp"

// Has the table follow an object's references, as in FOLLOW(kernels, Kernel.pfnRetain, ...).
#define FOLLOW(table, retain_slot, release_slot)                                                   \
	WRAP(retain_slot, [](auto original, auto handle) {                                         \
		table.retain(handle);                                                              \
		return original(handle);                                                           \
	});                                                                                        \
	WRAP(release_slot, [](auto original, auto handle) {                                        \
		table.release(handle);                                                             \
		return original(handle);                                                           \
	})

namespace urpack
{

// Make it with `new` and never destroy it: libsycl releases objects from its own destructors.
template <class Handle, class Value> class side_table
{
      public:
	// Takes no lock, so a program that never needs the table pays almost nothing.
	bool empty() const
	{
		return !size.load(std::memory_order_relaxed);
	}

	// For an object that was just made, and so has one reference.
	void add(Handle handle, std::shared_ptr<Value> value = std::make_shared<Value>())
	{
		std::lock_guard<std::mutex> hold(lock);
		entry &added = entries[handle];

		added.value.swap(value);
		added.references = 1;
		size = entries.size();
	}

	// Null if it has no entry.
	std::shared_ptr<Value> find(Handle handle)
	{
		if (empty())
			return nullptr;

		std::lock_guard<std::mutex> hold(lock);
		auto found = entries.find(handle);

		return found == entries.end() ? nullptr : found->second.value;
	}

	void retain(Handle handle)
	{
		count(handle, 1);
	}

	void release(Handle handle)
	{
		count(handle, -1);
	}

      private:
	struct entry {
		std::shared_ptr<Value> value;
		long references;
	};

	std::mutex lock;
	std::unordered_map<Handle, entry> entries;
	std::atomic<size_t> size{ 0 };

	void count(Handle handle, int change)
	{
		if (empty())
			return;

		std::shared_ptr<Value> ended; // is destroyed after the lock is given up
		std::lock_guard<std::mutex> hold(lock);
		auto found = entries.find(handle);

		if (found == entries.end() || (found->second.references += change))
			return;
		ended = std::move(found->second.value);
		entries.erase(found);
		size = entries.size();
	}
};

} // namespace urpack
