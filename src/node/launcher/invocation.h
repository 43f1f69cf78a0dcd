/* What a compiler's command line asks for. */
#pragma once

#include "lib/base/names.h"

enum sycl_switch {
	SYCL_UNSAID,
	SYCL_ON,
	SYCL_OFF
};

/* Where the compiler stops. Of several options, the earliest stage wins. */
enum stage {
	STAGE_LINK,
	STAGE_OBJECT, /* -c */
	STAGE_NO_OBJECT /* -E, -S and the like */
};

/* A word that may name a file for the linker. */
struct link_input {
	const char *name; /* a path, or what follows -l */
	bool is_library; /* it came with -l */
	bool only_static; /* it came after -Bstatic */
	bool only_for_linker; /* it came through -Wl or -Xlinker */
};

struct invocation {
	struct names given; /* the arguments as they came */
	struct names words; /* the same, with response files read */
	enum sycl_switch sycl;
	enum stage stage;
	const char *output; /* or NULL */
	const char *targets; /* the last -fsycl-targets, or NULL */
	struct names archs; /* from --offload-arch */
	struct names sources;
	struct names options; /* the words, less the files that this command reads and writes */
	struct names device_link_options; /* each with its operand, after a space */
	struct LIST_OF(struct link_input) inputs;
	struct names directories; /* from -L */
	struct names linker_directories; /* from -Wl,-L */
	bool dry_run; /* -### */
	bool device_only; /* -fsycl-device-only */
	bool device_link_only; /* -fsycl-link */
	bool partial; /* -r */
	bool fully_static;
	bool no_default_libraries;
	bool no_rdc;
	bool new_driver; /* --offload-new-driver, whose objects only its own link can finish */
};

/* `arguments` ends with NULL. dpcpp is the driver that `implies_sycl`. */
struct invocation invocation_read(struct pool *pool, char **arguments, bool implies_sycl);

/* Whether one of the words starts with `prefix`. */
bool invocation_has(const struct invocation *invocation, const char *prefix);
