/* The commands, each in a file of its name, and the options that several of them share. */
#pragma once

#include "lib/cli/command_line.h"
#include "urpack/audit/audit.h"
#include "urpack/builder/plan.h"
#include "urpack/builder/selection.h"

extern const struct command list_command;
extern const struct command fetch_command;
extern const struct command build_command;
extern const struct command audit_command;
extern const struct command pack_command;
extern const struct command repo_command;
extern const struct command mirror_command;
extern const struct command install_command;
extern const struct command uninstall_command;
extern const struct command update_command;
extern const struct command cache_command;

/* --manifest alone; and --oneapi, --backend and --oneapi-root. */
extern const struct option_spec manifest_options[], selection_options[];

/* --manifest, else ./manifest.json, else the built-in one. */
MUST_CHECK bool selection_manifest(struct pool *pool, const struct arguments *args,
				   struct manifest *manifest, struct error *err);

/* `backend` stands in for a missing --backend; it may be NULL. */
MUST_CHECK bool selection_read(struct pool *pool, const struct arguments *args,
			       const struct backend *backend, struct selection *selection,
			       struct error *err);

/* For the commands that fetch or build: where the inputs come from, and are kept. */
extern const struct option_spec input_options[];

MUST_CHECK bool inputs_read(struct pool *pool, const struct arguments *args,
			    struct selection *selection, struct build_options *options,
			    struct error *err);

/* --cache, else the user's own; absolute. */
MUST_CHECK bool inputs_cache(struct pool *pool, const struct arguments *args,
			     const char **directory, struct error *err);

/* Rows for the option table of a command that goes on to compile. */
/* clang-format off */
#define INPUTS_COMPILE_OPTIONS \
	{ "cuda", "DIR|pinned", "default: this machine's toolkit, else the pinned one", false }, \
	{ "umf", "DIR|pinned", "default: the installed oneAPI's UMF, else the pinned one", false }, \
	{ "offline", NULL, "download nothing: use the cache that fetch filled", false }, \
	{ "jobs", "N", "compilers at a time, over all items; default: one a processor", false }, \
	{ "patch", "FILE", "a patch of your own for the source, after the manifest's", true }, \
	{ "no-mend", "NAME|all", "leave out one of urpack's corrections to the source", true }
/* clang-format on */

/* After inputs_read(): reads those, and plans each selected item for build_all(). */
MUST_CHECK bool inputs_plan(struct pool *pool, const struct arguments *args,
			    const struct selection *selection, struct build_options *options,
			    struct plans *plans, struct error *err);

/* Tells the user how to pin what was fetched without a pin; `pin` may be NULL. */
void inputs_print_pin(const json_t *pin);

/* --cuda, whose stubs the library is checked against. */
extern const struct option_spec library_options[];

struct audited_library {
	struct manifest manifest;
	struct findings findings;
	struct artifact artifact;
};

/* For audit and pack: reads a library that was built elsewhere, once, and audits it. */
MUST_CHECK bool library_audit(struct pool *pool, const struct arguments *args, const char *path,
			      struct audited_library *audited, struct error *err);
