#include "urpack/builder/compile/progress.h"

#include <pthread.h>
#include <time.h>

#include "lib/base/log.h"
#include "lib/base/names.h"
#include "lib/base/text.h"

struct progress {
	struct progress_board *board;
	const char *name;
	const char *step; /* NULL unless it is under way */
	double start;
};

struct progress_board {
	pthread_mutex_t mutex;
	struct LIST_OF(struct progress *) builds;
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

struct progress_board *progress_board(struct pool *pool)
{
	struct progress_board *board = pool_alloc(pool, sizeof(*board));

	pthread_mutex_init(&board->mutex, NULL);
	return board;
}

struct progress *progress_add(struct pool *pool, struct progress_board *board, const char *name)
{
	struct progress progress = { .board = board, .name = name };

	return *LIST_ADD(pool, board->builds, pool_copy(pool, &progress, sizeof(progress)));
}

void progress_tick(void *progress)
{
	struct progress_board *board = ((struct progress *)progress)->board;
	AUTO_POOL struct pool pool = { 0 };
	struct names parts = { 0 };

	pthread_mutex_lock(&board->mutex);
	FOR_EACH(build, board->builds)
		if ((*build)->step)
			names_add(&pool, &parts,
				  text_format(&pool, "%s %s, %d s", (*build)->step, (*build)->name,
					      (int)(now() - (*build)->start)));
	log_status(names_join(&pool, parts, "; "));
	pthread_mutex_unlock(&board->mutex);
}

static void set_step(struct progress *progress, const char *step)
{
	pthread_mutex_lock(&progress->board->mutex);
	if (!progress->step)
		progress->start = now();
	progress->step = step;
	pthread_mutex_unlock(&progress->board->mutex);
	progress_tick(progress);
}

void progress_step(struct progress *progress, const char *step)
{
	set_step(progress, step);
	if (!log_has_status())
		log_step("%s %s, %d s", step, progress->name, (int)(now() - progress->start));
}

double progress_end(struct progress *progress)
{
	set_step(progress, NULL);
	return now() - progress->start;
}
