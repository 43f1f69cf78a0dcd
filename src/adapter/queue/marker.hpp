// A marker is an event of the driver's. Making one is slow, above all when threads contend, so each
// queue keeps those that it has finished with. Recording a marker again is safe even while its
// last record is pending: a stream waits for the record that was the latest when it was told to.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "adapter/queue/gpu.hpp"

namespace urpack::queue
{

// The spare markers of one queue, all timed or all not.
class marker_pool
{
      public:
	explicit marker_pool(bool timed) : flags(timed ? 0 : untimed_event)
	{
	}

	~marker_pool()
	{
		for (driver::event spare : spares)
			(void)DRIVER(EventDestroy)(spare);
	}

	// The queue's GPU must be current.
	driver::event take()
	{
		std::unique_lock<std::mutex> hold(lock);
		driver::event taken = nullptr;

		if (spares.empty()) {
			hold.unlock();
			CHECK_DRIVER(CREATE_EVENT(&taken, flags));
		} else {
			taken = spares.back();
			spares.pop_back();
		}
		return taken;
	}

	// False if there is no room.
	bool keep(driver::event spare) noexcept
	try {
		std::lock_guard<std::mutex> hold(lock);

		if (spares.size() == most_spares)
			return false;
		spares.push_back(spare);
		return true;
	} catch (const std::bad_alloc &) {
		return false;
	}

      private:
	static constexpr size_t most_spares = 1024;

	const unsigned flags;
	std::mutex lock;
	std::vector<driver::event> spares;
};

class marker
{
      public:
	const driver::event native;

	explicit marker(marker_pool &pool) : native(pool.take()), home(&pool)
	{
	}

	~marker()
	{
		marker_pool *pool = home;

		if (!pool || !pool->keep(native))
			(void)DRIVER(EventDestroy)(native);
	}

	void record(driver::stream on) const
	{
		CHECK_DRIVER(DRIVER(EventRecord)(native, on));
	}

	// For a marker that the program has seen, or that may outlive its pool.
	void never_reuse()
	{
		home = nullptr;
	}

      private:
	std::atomic<marker_pool *> home;
};

using shared_marker = std::shared_ptr<marker>;

} // namespace urpack::queue
