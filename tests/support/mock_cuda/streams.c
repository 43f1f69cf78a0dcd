/*
 * Streams and events. Work is done only when something waits for it, so a missing wait shows as
 * old data every time. The default stream is ordered with no other.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "parts.h"

enum {
	DISABLE_TIMING = 2,
	/* A program that polls is waiting too. */
	POLLS_UNTIL_DONE = 100
};

struct work {
	struct work *next;
	void (*run)(void *);
	_Alignas(16) char data[];
};

/* Never freed: work and events may outlast its handle. */
struct stream {
	struct stream *next;
	int device, polls;
	unsigned flags;
	bool destroyed;
	struct work *first, *last;
	long given, done;
};

/* A place in a stream. */
struct mark {
	struct stream *stream;
	long position;
};

/* Likewise never freed, so that a use after its end is an error. */
struct event {
	int device, polls;
	unsigned flags;
	bool destroyed;
	struct mark mark;
	long records;
	double seconds;
};

static struct stream *streams, *default_streams[16];
static double age;

static struct stream *new_stream(unsigned flags)
{
	struct stream *stream = malloc(sizeof(*stream));

	*stream = (struct stream){ streams, mock_current_device(), .flags = flags };
	return streams = stream;
}

/* 0, 1 and 2 name the default stream of the current context. */
static struct stream *resolve(struct stream *stream)
{
	int device = mock_current_device();

	if ((size_t)stream > 2)
		return stream->destroyed ? NULL : stream;
	if (device >= 0 && !default_streams[device])
		default_streams[device] = new_stream(0);
	return device < 0 ? NULL : default_streams[device];
}

int mock_stream_device(struct stream *stream)
{
	LOCKED;

	stream = resolve(stream);
	return stream ? stream->device : -1;
}

static void append(struct stream *stream, void (*run)(void *), const void *data, size_t size)
{
	struct work *work = malloc(sizeof(*work) + size);

	*work = (struct work){ .run = run };
	memcpy(work->data, data, size);
	*(stream->first ? &stream->last->next : &stream->first) = work;
	stream->last = work;
	stream->given++;
}

static void reach(void *place)
{
	struct mark mark = *(struct mark *)place;

	while (mark.stream && mark.stream->done < mark.position) {
		struct work *work = mark.stream->first;

		mark.stream->first = work->next;
		mark.stream->done++;
		work->run(work->data);
		free(work);
	}
}

static int poll_mark(struct mark mark, int *polls)
{
	if (mark.stream && mark.stream->done < mark.position && ++*polls < POLLS_UNTIL_DONE)
		return NOT_READY;
	*polls = 0;
	reach(&mark);
	return 0;
}

int mock_defer(struct stream *stream, void (*run)(void *), const void *data, size_t size)
{
	LOCKED;

	mock_counters[MOCK_OPERATIONS]++;
	append(resolve(stream), run, data, size);
	return 0;
}

void mock_finish_device(int device)
{
	LOCKED;

	for (struct stream *stream = streams; stream; stream = stream->next)
		if (stream->device == device)
			reach(&(struct mark){ stream, stream->given });
}

void mock_age(double seconds)
{
	LOCKED;

	age += seconds;
}

int cuStreamCreate(struct stream **stream, unsigned flags)
{
	LOCKED;

	REQUIRE_CONTEXT(mock_current_device());
	*stream = new_stream(flags);
	mock_counters[MOCK_STREAMS]++;
	return 0;
}

int cuStreamCreateWithPriority(struct stream **stream, unsigned flags, int priority)
{
	return cuStreamCreate(stream, flags);
}

int cuStreamDestroy_v2(struct stream *stream)
{
	LOCKED;

	if (mock_has_shut_down)
		return DEINITIALIZED;
	if ((size_t)stream <= 2 || stream->destroyed)
		return INVALID_HANDLE;
	stream->destroyed = true;
	mock_counters[MOCK_STREAMS]--;
	return 0;
}

int cuStreamGetFlags(struct stream *stream, unsigned *flags)
{
	LOCKED;

	if (!(stream = resolve(stream)))
		return INVALID_HANDLE;
	*flags = stream->flags;
	return 0;
}

int cuStreamSynchronize(struct stream *stream)
{
	LOCKED;

	REQUIRE_CONTEXT(mock_stream_device(stream));
	stream = resolve(stream);
	mock_counters[MOCK_HOST_WAITS]++;
	reach(&(struct mark){ stream, stream->given });
	return 0;
}

int cuStreamQuery(struct stream *stream)
{
	LOCKED;

	if (!(stream = resolve(stream)))
		return INVALID_HANDLE;
	return poll_mark((struct mark){ stream, stream->given }, &stream->polls);
}

/* The event may be another GPU's. */
int cuStreamWaitEvent(struct stream *stream, struct event *event, unsigned flags)
{
	LOCKED;

	REQUIRE_CONTEXT(mock_stream_device(stream));
	if (!event || event->destroyed)
		return INVALID_HANDLE;
	mock_counters[MOCK_STREAM_WAITS]++;
	append(resolve(stream), reach, &event->mark, sizeof(event->mark));
	return 0;
}

struct host_call {
	void (*function)(void *);
	void *data;
};

static void call_host(void *data)
{
	struct host_call *call = data;

	call->function(call->data);
}

int cuLaunchHostFunc(struct stream *stream, void (*function)(void *), void *data)
{
	struct host_call call = { function, data };

	REQUIRE_CONTEXT(mock_stream_device(stream));
	return mock_defer(stream, call_host, &call, sizeof(call));
}

int cuEventCreate(struct event **event, unsigned flags)
{
	REQUIRE_CONTEXT(mock_current_device());
	*event = malloc(sizeof(**event));
	**event = (struct event){ mock_current_device(), .flags = flags };
	mock_counters[MOCK_EVENTS]++;
	return 0;
}

int cuEventDestroy_v2(struct event *event)
{
	LOCKED;

	if (mock_has_shut_down)
		return DEINITIALIZED;
	if (!event || event->destroyed)
		return INVALID_HANDLE;
	event->destroyed = true;
	mock_counters[MOCK_EVENTS]--;
	return 0;
}

struct record {
	struct event *event;
	long number;
};

/* Only an event's latest record gives it its time. */
static void stamp(void *data)
{
	struct record *record = data;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (record->number == record->event->records)
		record->event->seconds = age + (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int cuEventRecord(struct event *event, struct stream *stream)
{
	LOCKED;

	if (mock_has_shut_down)
		return DEINITIALIZED;
	if (!event || event->destroyed)
		return INVALID_HANDLE;
	REQUIRE_CONTEXT(event->device);
	REQUIRE_CONTEXT(mock_stream_device(stream));
	stream = resolve(stream);
	append(stream, stamp, &(struct record){ event, ++event->records }, sizeof(struct record));
	event->mark = (struct mark){ stream, stream->given };
	/* With nothing before it, it happens now. */
	if (stream->done == stream->given - 1)
		reach(&event->mark);
	return 0;
}

int cuEventSynchronize(struct event *event)
{
	LOCKED;

	if (mock_has_shut_down)
		return DEINITIALIZED;
	if (!event || event->destroyed)
		return INVALID_HANDLE;
	mock_counters[MOCK_HOST_WAITS]++;
	reach(&event->mark);
	return 0;
}

int cuEventQuery(struct event *event)
{
	LOCKED;

	return !event || event->destroyed ? INVALID_HANDLE : poll_mark(event->mark, &event->polls);
}

static int check_timed(const struct event *event)
{
	if (!event || event->destroyed || !event->mark.stream || event->flags & DISABLE_TIMING)
		return INVALID_HANDLE;
	return event->mark.stream->done < event->mark.position ? NOT_READY : 0;
}

int cuEventElapsedTime(float *milliseconds, struct event *start, struct event *end)
{
	LOCKED;
	int error = check_timed(start) ?: check_timed(end);

	if (error)
		return error;
	if (start->device != end->device)
		return INVALID_HANDLE;
	*milliseconds = (float)((end->seconds - start->seconds) * 1e3);
	return 0;
}
ALSO_NAMED(cuEventElapsedTime_v2, cuEventElapsedTime);
