#include "urpack/io/parallel.h"

#include <pthread.h>
#include <sched.h>

struct queue {
	pthread_mutex_t mutex; /* guards all that changes below */
	parallel_task *task;
	void *data;
	size_t count;
	size_t next;
	bool failed;
	struct pool *pool;
	struct error *err;
};

static void *work(void *shared)
{
	struct queue *queue = shared;

	pthread_mutex_lock(&queue->mutex);
	while (!queue->failed && queue->next < queue->count) {
		size_t index = queue->next++;
		struct pool pool = { 0 };
		struct error err = { 0 };

		pthread_mutex_unlock(&queue->mutex);

		bool ok = queue->task(&pool, index, queue->data, &err);

		pthread_mutex_lock(&queue->mutex);
		pool_merge(queue->pool, &pool);
		if (!ok && !queue->failed) {
			queue->failed = true;
			*queue->err = err;
		}
	}
	pthread_mutex_unlock(&queue->mutex);
	return NULL;
}

bool parallel_run(struct pool *pool, size_t count, unsigned threads, parallel_task *task,
		  void *data, struct error *err)
{
	struct queue queue = { PTHREAD_MUTEX_INITIALIZER, task, data, count, 0, false, pool, err };
	pthread_t *helpers = pool_alloc(pool, (count + 1) * sizeof(*helpers));
	size_t started = 0;

	/* This thread works too, so a thread that cannot be started only costs time. */
	while (started + 1 < threads && started + 1 < count &&
	       pthread_create(&helpers[started], NULL, work, &queue) == 0)
		started++;
	work(&queue);
	while (started)
		pthread_join(helpers[--started], NULL);
	return !queue.failed;
}

unsigned parallel_processors(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
		return 1;
	return (unsigned)CPU_COUNT(&allowed);
}
