/* What a libdir needs. Deciding changes nothing. */
#pragma once

#include "node/place/judgement.h"
#include "node/place/ownership.h"
#include "node/place/unified.h"

enum libdir_goal {
	GOAL_SYNC, /* the adapter is there if the runtime fits, and not otherwise */
	GOAL_REMOVE,
	GOAL_HAND_OVER /* see change_hand_over() */
};

enum libdir_action {
	ACTION_NONE,
	ACTION_KEEP,
	ACTION_PLACE,
	ACTION_WITHDRAW,
	ACTION_HAND_OVER
};

struct libdir_request {
	enum libdir_goal goal;
	struct judgement runtime; /* for GOAL_SYNC */
	const char *version; /* for GOAL_HAND_OVER: only this build is handed over */
};

/* The strings live in the libdir's pool, and each may be NULL. */
struct decision {
	enum libdir_action action;
	struct ownership ownership;
	const char *reason; /* why no adapter of ours belongs here, where that is worth saying */
	const char *newer_version; /* of the build that stays in place of ours */
	const char *foreign; /* a name that another adapter has, and that we need */
	const char *replaced; /* a name of ours under which someone has put another file */
};

struct decision decision_take(const struct unified *unified, const struct libdir_request *request);
