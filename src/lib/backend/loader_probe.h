/* Makes the calls with which libsycl starts, in a child, to see what becomes of one adapter. */
#pragma once

#include "lib/backend/driver.h"

struct loader_answer {
	struct probe_end end;
	const char *load_error; /* of the loader itself */
	bool adapter_loaded;
	unsigned gpus;
	bool umf_lacks_provider;
};

/* `umf` is the soname that the adapter asks for, or NULL. Results live in the pool. */
struct loader_answer loader_ask(struct pool *pool, const struct backend *backend,
				const char *loader, const char *umf, struct probe_options options);

/* The child's half, for probe_main(). */
void loader_answer_in_child(struct probe_child *child, const struct backend *backend,
			    const char *loader, const char *umf);
