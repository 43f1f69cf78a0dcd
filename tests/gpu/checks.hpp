// What the checks of the mends share. They run on GPUs, and on the mock driver.
#pragma once

#include <atomic>
#include <cuda.h>
#include <exception>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

#include "support.hpp"

struct named_check {
	const char *mend;
	bool (*run)();
};

// Thrown by a check that cannot run here.
struct skipped {
	const char *reason;
};

inline int run_check(const named_check &check)
try {
	return report(check.mend, check.run()) ? 0 : 1;
} catch (const skipped &skip) {
	std::printf("%s: skipped, %s\n", check.mend, skip.reason);
	return 0;
} catch (const std::exception &error) {
	std::printf("  %s\n", error.what());
	return report(check.mend, false) ? 0 : 1;
}

// Runs the checks that the arguments name, or all. Each has a process of its own, since a fault may
// crash it, and no GPU has started there.
inline int run_checks(const std::vector<named_check> &checks, char **names, char **end)
{
	bool right = true;

	for (const named_check &check : checks) {
		int status = 0;

		if (names != end && std::find(names, end, std::string(check.mend)) == end)
			continue;
		if (fork() == 0) {
			alarm(120);
			std::exit(run_check(check));
		}
		wait(&status);
		if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
			report(check.mend, false);
		right &= status == 0;
	}
	return right ? 0 : 1;
}

// Holds a stream up for long enough that whatever does not wait for it comes first.
class delay
{
      public:
	void put_on(CUstream stream)
	{
		ended = false;
		cuLaunchHostFunc(stream, sleep, this);
	}
	bool has_ended() const
	{
		return ended;
	}

      private:
	std::atomic<bool> ended{ false };

	static void sleep(void *self)
	{
		usleep(30000);
		static_cast<delay *>(self)->ended = true;
	}
};

// The GPUs on which this process has a context.
inline std::vector<int> started_gpus()
{
	std::vector<int> started;
	int count = 0;

	cuDeviceGetCount(&count);
	for (int gpu = 0; gpu < count; gpu++) {
		unsigned flags = 0;
		int active = 0;

		cuDevicePrimaryCtxGetState(gpu, &flags, &active);
		if (active)
			started.push_back(gpu);
	}
	return started;
}

inline CUcontext current_context()
{
	CUcontext context = nullptr;

	cuCtxGetCurrent(&context);
	return context;
}

inline bool all_are(const void *memory, size_t size, char value)
{
	auto *bytes = static_cast<const char *>(memory);

	return std::all_of(bytes, bytes + size, [=](char byte) { return byte == value; });
}
