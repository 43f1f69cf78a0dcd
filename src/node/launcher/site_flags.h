/* The flags that make one SYCL command build for the site's GPUs. */
#pragma once

#include "node/launcher/invocation.h"
#include "node/launcher/settings.h"

struct gpu_target {
	const struct backend *backend;
	const char *arch;
};

struct site_flags {
	struct names added; /* they go before the user's words, so that those win */
	struct names words; /* the user's arguments, respelled where icpx would fail */
	bool is_respelled; /* `words` then holds the content of response files */
	struct names options; /* invocation.options, likewise */
	struct names archs; /* all that the command makes code for: "sm_80", "gfx90a", "spir64" */
	struct LIST_OF(struct gpu_target) gpus; /* those of them that are NVIDIA's or AMD's */
};

/* Warns if the command's own targets leave out one of the site's GPUs. */
struct site_flags site_flags_for(struct pool *pool, const struct settings *settings,
				 const struct invocation *invocation);
