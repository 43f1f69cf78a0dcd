/*
 * Each thread's current context. A call that makes something or gives work to a stream fails, with
 * a line on stderr, unless the context of its GPU is current. That is stricter than the real
 * driver.
 */
#include <stdio.h>

#include "parts.h"

_Atomic long mock_counters[MOCK_COUNTERS];

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static __thread void *stack[16];
static __thread int top;

int mock_lock(void)
{
	return pthread_mutex_lock(&lock);
}

void mock_unlock(int *unused)
{
	pthread_mutex_unlock(&lock);
}

long mock_count(enum mock_counter counter)
{
	int devices, active, live = 0;
	unsigned flags;

	if (counter != MOCK_CONTEXTS)
		return mock_counters[counter];
	cuDeviceGetCount(&devices);
	for (int device = 0; device < devices; device++) {
		cuDevicePrimaryCtxGetState(device, &flags, &active);
		live += active;
	}
	return live;
}

int mock_current_device(void)
{
	return mock_device_of(stack[top]);
}

bool mock_wrong_context(const char *call, int device)
{
	int current = mock_current_device();

	if (current >= 0 && current == device)
		return false;
	mock_counters[MOCK_WRONG_CONTEXTS]++;
	if (current < 0)
		fprintf(stderr, "mock: %s with no context\n", call);
	else
		fprintf(stderr, "mock: %s for GPU %d in GPU %d's context\n", call, device, current);
	return true;
}

bool mock_has_shut_down;

void mock_shut_down(void)
{
	mock_has_shut_down = true;
}

int cuCtxGetCurrent(void **context)
{
	if (mock_has_shut_down)
		return DEINITIALIZED;
	*context = stack[top];
	return 0;
}

int cuCtxSetCurrent(void *context)
{
	if (mock_has_shut_down)
		return DEINITIALIZED;
	if (context && mock_device_of(context) < 0)
		return INVALID_CONTEXT;
	stack[top] = context;
	return 0;
}

int cuCtxPushCurrent_v2(void *context)
{
	if (mock_device_of(context) < 0 || top == 15)
		return INVALID_CONTEXT;
	stack[++top] = context;
	return 0;
}

int cuCtxPopCurrent_v2(void **context)
{
	if (!stack[top])
		return INVALID_CONTEXT;
	if (context)
		*context = stack[top];
	stack[top] = NULL;
	top -= top > 0;
	return 0;
}

int cuCtxGetDevice(int *device)
{
	*device = mock_current_device();
	return *device < 0 ? INVALID_CONTEXT : 0;
}

int cuStreamGetCtx(struct stream *stream, void **context)
{
	int device = mock_stream_device(stream);

	if (device < 0)
		return (size_t)stream <= 2 ? INVALID_CONTEXT : INVALID_HANDLE;
	return cuDevicePrimaryCtxRetain(context, device) ?: cuDevicePrimaryCtxRelease_v2(device);
}

int cuCtxSynchronize(void)
{
	REQUIRE_CONTEXT(mock_current_device());
	mock_counters[MOCK_HOST_WAITS]++;
	mock_finish_device(mock_current_device());
	return 0;
}

int cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
	REQUIRE_CONTEXT(mock_current_device());
	if (least)
		*least = 0;
	if (greatest)
		*greatest = -5;
	return 0;
}

int cuCtxEnablePeerAccess(void *peer, unsigned flags)
{
	REQUIRE_CONTEXT(mock_current_device());
	return mock_device_of(peer) < 0 || peer == stack[top] ? INVALID_CONTEXT : 0;
}

int cuCtxDisablePeerAccess(void *peer)
{
	return cuCtxEnablePeerAccess(peer, 0);
}

int cuDeviceGetP2PAttribute(int *value, int attribute, int from, int to)
{
	*value = 1;
	return 0;
}

int cuDeviceGetUuid_v2(char *uuid, int device)
{
	return cuDeviceGetUuid(uuid, device);
}

/* Only Windows has these identifiers. */
int cuDeviceGetLuid(char *luid, unsigned *node_mask, int device)
{
	return 801;
}
