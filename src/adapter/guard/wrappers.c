/*
 * The two calls that the guard stands before: urAdapterGet, and urPlatformGet, where the driver
 * starts and a failure would abort the program.
 */
#include "adapter/guard/internal.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

typedef int platform_get(void *adapter, uint32_t capacity, void **platforms, uint32_t *count);
typedef int platform_list_get(void **adapters, uint32_t adapter_count, uint32_t capacity,
			      void **platforms, uint32_t *count);

static struct {
	guard_adapter_get *get;
	int (*release)(void *adapter);
	void *held;
} source_adapter;

static struct {
	void *get;
	bool takes_list;
	const char *empty_tables;
	pthread_mutex_t lock;
	bool tried, started;
} platform = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void hold_adapter(void)
{
	uint32_t count = 0;

	source_adapter.get(1, &source_adapter.held, &count);
}

/*
 * The source makes its adapter only once, and frees it when the last user releases it, so the next
 * user would get freed memory. The guard is one more user for as long as the library is loaded.
 */
static int get_and_hold_adapter(uint32_t capacity, void **adapters, uint32_t *count)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int error = source_adapter.get(capacity, adapters, count);

	if (!error && capacity && adapters)
		pthread_once(&once, hold_adapter);
	return error;
}

__attribute__((destructor)) static void release_held_adapter(void)
{
	if (source_adapter.held && source_adapter.release)
		source_adapter.release(source_adapter.held);
}

guard_adapter_get *guard_wrap_adapter_get(void *get, void *release)
{
	source_adapter.get = get;
	source_adapter.release = release;
	return get_and_hold_adapter;
}

/* `adapter` is a list of one where the source takes a list. */
static int ask_source(void *adapter, uint32_t capacity, void **platforms, uint32_t *count)
{
	if (platform.takes_list)
		return ((platform_list_get *)platform.get)(adapter, 1, capacity, platforms, count);
	return ((platform_get *)platform.get)(adapter, capacity, platforms, count);
}

static bool start_platform(void *adapter)
{
	char cause[512] = "";
	enum guard_start outcome =
		guard_backend.start ? guard_backend.start(cause, sizeof(cause)) : GUARD_STARTED;
	uint32_t count = 0;
	int error = outcome == GUARD_STARTED ? ask_source(adapter, 0, NULL, &count) : 0;
	bool said = false;

	if (guard_backend.release)
		guard_backend.release();
	if (error) {
		snprintf(cause, sizeof(cause), "the adapter did not start (error %d)", error);
		outcome = GUARD_FAILED;
	}
	if (outcome == GUARD_FAILED)
		guard_say(&said, "%s are not available: %s", guard_backend.devices, cause);
	else if (outcome == GUARD_STARTED && platform.empty_tables[0])
		guard_say(&said,
			  "%s lack the functions of %s, which this runtime lays out in an unknown "
			  "way",
			  guard_backend.devices, platform.empty_tables);
	return outcome == GUARD_STARTED;
}

static int get_platforms(void *adapter, uint32_t capacity, void **platforms, uint32_t *count)
{
	pthread_mutex_lock(&platform.lock);
	if (!platform.tried)
		platform.started = start_platform(adapter);
	platform.tried = true;
	pthread_mutex_unlock(&platform.lock);
	if (platform.started)
		return ask_source(adapter, capacity, platforms, count);
	if (count)
		*count = 0;
	return 0;
}

/* The loader and libsycl name one adapter at a time. */
static int get_platforms_of_list(void **adapters, uint32_t adapter_count, uint32_t capacity,
				 void **platforms, uint32_t *count)
{
	(void)adapter_count;
	return get_platforms(adapters, capacity, platforms, count);
}

void *guard_wrap_platform_get(void *get, bool takes_list, const char *empty_tables)
{
	platform.get = get;
	platform.takes_list = takes_list;
	platform.empty_tables = empty_tables;
	return takes_list ? (void *)get_platforms_of_list : (void *)get_platforms;
}
