/* Chooses how to compile for each backend's devices, and gives icpx's flags for the choices. */
#pragma once

#include "lib/model/backend.h"
#include "node/vendor/compiler.h"

struct choice {
	const struct backend *backend;
	struct names archs;
	const char *api_version; /* the newest that the driver runs; NULL: for other machines */
	struct target_plan plan; /* from choice_make() */
	const char *tuning_flag; /* from choice_wrap(); NULL without tuning */
};

struct choices LIST_OF(struct choice);

/* From lists such as "sm_80,gfx90a,spir64". The choices come in the order of the backends. */
MUST_CHECK bool choices_parse(struct pool *pool, struct names lists, struct choices *choices,
			      struct error *err);

/*
 * This machine's GPUs, of the first backend that shows any. A processor's built-in GPU thus asks
 * for no second toolkit.
 */
MUST_CHECK bool choices_detect(struct pool *pool, struct choices *choices, struct error *err);

/* The architectures of all the choices. */
struct names choices_archs(struct pool *pool, struct choices choices);

/* The target flags for one GPU, in one line; NULL when icpx cannot compile for it. */
const char *choice_flag_for(struct pool *pool, const struct backend *backend, const char *arch);

/* Most wanted first. Empty for a backend that needs none. */
struct toolkits choice_toolkits(struct pool *pool, const char *system_root,
				const struct backend *backend);

/* The first whole toolkit; NULL, and no failure, for a backend that needs none. */
MUST_CHECK bool choice_first_toolkit(const struct backend *backend, struct toolkits toolkits,
				     const struct toolkit **toolkit, struct error *err);

/* Takes the first toolkit that suits the driver and every architecture. It needs at least one. */
MUST_CHECK bool choice_make(struct pool *pool, struct choice *choice, struct toolkits toolkits,
			    struct error *err);

/* Makes the choice's directories below `parent`: its tuning, and any wrapper, for plan.path. */
MUST_CHECK bool choice_wrap(struct pool *pool, struct choice *choice, const char *parent,
			    struct error *err);

/* "--cuda-path=DIR", or NULL for a backend that needs none. It comes after choice_wrap(). */
const char *choice_path_flag(struct pool *pool, const struct choice *choice);

/* Whether icpx has no short name for one of the choice's targets. */
bool choice_needs_triple(const struct choice *choice, const char *target);

/* "-fsycl-targets=nvidia_gpu_sm_80,spir64", and the architectures of any triple in that. */
struct names choices_target_flags(struct pool *pool, struct choices choices);

/* -fsycl, the targets, and each backend's path and tuning. */
struct names choices_flags(struct pool *pool, struct choices choices);
