/* Where each build stands: one live line on a terminal, and a plain line a step elsewhere. */
#pragma once

#include "lib/base/pool.h"

/* All the builds of one run. Safe from any thread. */
struct progress_board;

/* One build's place on the board. */
struct progress;

struct progress_board *progress_board(struct pool *pool);

/* Call before the threads start. */
struct progress *progress_add(struct pool *pool, struct progress_board *board, const char *name);

/* `step` is a literal, such as "compiling". The first one starts the clock. */
void progress_step(struct progress *progress, const char *step);

/* Redraws the line; fits process.tick. */
void progress_tick(void *progress);

/* Takes it off the line, and gives the seconds since its first step. */
double progress_end(struct progress *progress);
