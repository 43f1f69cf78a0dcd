/*
 * Where the GPU is missing, tries again with one thing changed. A cause that is found this way has
 * a fix that was seen to work. Results live in the pool.
 */
#pragma once

#include "lib/backend/loader_probe.h"

struct experiment_setup {
	const struct backend *backend;
	struct probe_options options;
	const char *driver; /* the library that was asked */
	struct names other_drivers; /* those of the same name that it hides */
	const char *loader;
	const char *umf; /* as for loader_ask() */
};

/* At most one of the three causes is set. */
struct experiments {
	struct names hiding; /* visibility variables, without which the driver has GPUs */
	struct names interfering; /* other variables, without which all works */
	const char *working_driver; /* one of other_drivers */
	size_t gpus; /* that there are, with the cause taken away */
};

/* For a driver that showed no GPU. `crashed`: it did not even come to an answer. */
struct experiments experiment_on_driver(struct pool *pool, const struct experiment_setup *setup,
					bool crashed);

/* For an adapter that did not start on the driver's GPUs. */
struct experiments experiment_on_adapter(struct pool *pool, const struct experiment_setup *setup);
