#include "urpack/cli/commands.h"

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "urpack/builder/mends/mending.h"
#include "urpack/io/parallel.h"

#define TOOLCHAINS "host|conda"
#define TRACINGS "auto|on|off"

const struct option_spec manifest_options[] = {
	{ "manifest", "FILE", "default: ./manifest.json, else the built-in one", false },
	{ 0 },
};

const struct option_spec selection_options[] = {
	{ "oneapi", "YYYY.N|all",
	  "or several, with commas; default: the items, else the one in use", false },
	{ "backend", backend_names + 1, "default: the manifest's items, else cuda", false },
	{ "oneapi-root", "DIR", "a oneAPI root, compiler/YYYY.N directory, venv or conda prefix",
	  false },
	{ 0 },
};

bool selection_manifest(struct pool *pool, const struct arguments *args, struct manifest *manifest,
			struct error *err)
{
	const char *path = arguments_value(args, "manifest");

	if (!path && path_is_file("manifest.json"))
		path = "manifest.json";
	return manifest_load(pool, path, manifest, err);
}

bool selection_read(struct pool *pool, const struct arguments *args, const struct backend *backend,
		    struct selection *selection, struct error *err)
{
	const char *backend_name = arguments_value(args, "backend");
	struct selection_request request = { .backend = backend,
					     .version = arguments_value(args, "oneapi"),
					     .root = arguments_value(args, "oneapi-root"),
					     .has_source = arguments_has(args, "source") };

	*selection = (struct selection){ 0 };
	if (!selection_manifest(pool, args, &selection->manifest, err))
		return false;
	if (backend_name && !backend_find(backend_name, &request.backend, err)) {
		err->usage = true;
		return false;
	}
	return selection_make(pool, request, selection, err);
}

const struct option_spec input_options[] = {
	{ "source", "DIR|ARCHIVE|URL", "intel/llvm or its unified-runtime, in place of the pin",
	  false },
	{ "allow-unpinned", NULL, "accept a release that is known only by its tag", false },
	{ "toolchain", TOOLCHAINS,
	  "conda: pinned compilers, for a package that runs from RHEL 8 up", false },
	{ "tracing", TRACINGS, "auto: on where the toolkit has CUPTI and the source xpti", false },
	{ "cache", "DIR", "default: ~/.cache/urpack", false },
	{ 0 },
};

/* An option that no item would act on must not pass in silence. */
static bool check_use(const struct arguments *args, enum tracing tracing, struct items items,
		      struct error *err)
{
	const char *backend = items.items[0].backend->name;
	bool traces = false, takes_named_sdk = false;

	FOR_EACH(item, items) {
		traces |= builder_of(item->backend)->traces;
		takes_named_sdk |= builder_of(item->backend)->open_download != NULL;
	}
	if (arguments_has(args, "cuda") && !takes_named_sdk)
		return fail_usage(err, "leave it out", "--cuda means nothing to the %s backend",
				  backend);
	if (tracing == TRACING_ON && !traces)
		return fail_usage(err, "leave it out",
				  "--tracing on, but the %s backend has no tracing", backend);
	return true;
}

bool inputs_cache(struct pool *pool, const struct arguments *args, const char **directory,
		  struct error *err)
{
	const char *given = arguments_value(args, "cache");

	*directory = given ? path_absolute(pool, given) : path_user_cache(pool);
	return *directory ||
	       fail(err, "give --cache DIR", "this user has no home directory for the cache");
}

bool inputs_read(struct pool *pool, const struct arguments *args, struct selection *selection,
		 struct build_options *options, struct error *err)
{
	unsigned toolchain, tracing;

	if (!arguments_choice(args, "toolchain", TOOLCHAINS, &toolchain, err) ||
	    !arguments_choice(args, "tracing", TRACINGS, &tracing, err) ||
	    !selection_read(pool, args, NULL, selection, err) ||
	    !check_use(args, (enum tracing)tracing, selection->items, err))
		return false;
	*options = (struct build_options){
		.manifest = &selection->manifest,
		.source = arguments_value(args, "source"),
		.toolchain = arguments_value(args, "toolchain"),
		.tracing = (enum tracing)tracing,
		.allow_unpinned = arguments_has(args, "allow-unpinned"),
		.jobs = parallel_processors(),
	};
	FOR_EACH(item, selection->items)
		if (options->source && item->release != selection->items.items[0].release)
			return fail_usage(
				err, "choose one with --oneapi",
				"one --source cannot serve the manifest's several releases");
	return inputs_cache(pool, args, &options->cache.directory, err);
}

bool inputs_plan(struct pool *pool, const struct arguments *args, const struct selection *selection,
		 struct build_options *options, struct plans *plans, struct error *err)
{
	struct names patches = arguments_all(pool, args, "patch"), off = { 0 };

	FOR_EACH(path, patches)
		LIST_ADD(pool, options->patches, { .name = path_name(*path), .path = *path });
	options->mends_off = arguments_all(pool, args, "no-mend");
	if (!mending_check_names(pool, options->mends_off, err)) {
		err->usage = true;
		return false;
	}
	options->named_sdk = arguments_value(args, "cuda");
	options->umf = arguments_value(args, "umf");
	options->cache.offline = arguments_has(args, "offline");
	options->unity = !arguments_has(args, "no-unity");
	options->debug_symbols = arguments_has(args, "debug-symbols");
	if (!arguments_number(args, "jobs", 4096, &options->jobs, err))
		return false;
	if (!cache_allow_read_only(pool, &options->cache, err))
		return false;
	*plans = (struct plans){ 0 };
	FOR_EACH(item, selection->items)
		if (!plan_make(pool, options, *item, selection_runtime(selection, item->release),
			       LIST_ADD(pool, *plans, { 0 }), err))
			return false;
	FOR_EACH(plan, *plans)
		names_extend(pool, &off, plan->mends_off);
	mending_warn_of_former_names(pool, off);
	return true;
}

void inputs_print_pin(const json_t *pin)
{
	AUTO_POOL struct pool pool = { 0 };

	if (pin)
		log_warning(
			"that source was not checked; to pin it, put this in manifest.json:\n%s",
			json_format(&pool, pin));
}
