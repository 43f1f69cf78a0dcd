#include "urpack/builder/build.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/parallel.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/audit/audit.h"
#include "urpack/builder/compile/staging.h"
#include "urpack/builder/compile/work.h"
#include "urpack/builder/source/patching.h"

enum {
	OUTPUT_SIZE_LIMIT = 512 << 20
};

struct batch {
	const struct build_options *options;
	struct work *works;
	struct built *results;
};

static bool fill_with_library(struct pool *pool, struct cache_entry *entry, const void *data,
			      struct error *err)
{
	const struct work *work = data;
	const char *draft = path_parent(pool, entry->tree);
	struct cmake_job job = work->job;
	bool unity = false;

	/* Beside the entry and under its lock, so no two runs write one log. */
	job.log = text_format(pool, "%.*s.log", (int)(strlen(draft) - strlen(".part")), draft);
	log_step("building %s with %s%s%s, tracing %s, %zu mends", work->name, job.backend->title,
		 work->vendor.version ? " " : "", work->vendor.version ?: "",
		 job.tracing ? "on" : "off", work->mending.chosen.count);

	bool built = cmake_build(pool, &job, entry->scratch, entry->tree, &unity, err);
	double seconds = progress_end(job.progress);

	if (!built)
		return false;
	log_step("built %s in %.0f s", work->name, seconds);
	json_object_set_new(entry->record, "unity", json_boolean(unity));
	return true;
}

static bool compile(struct pool *pool, const struct cache *cache, const struct work *work,
		    struct cache_entry *entry, struct error *err)
{
	struct cache_request request = { .kind = "build",
					 .key = cmake_fingerprint(pool, &work->job),
					 .what = text_format(pool, "the library of %s", work->name),
					 .fill = fill_with_library,
					 .data = work };
	const char *vendor, *umf;

	if (!staging_fingerprint(pool, &work->vendor, &vendor, err) ||
	    !staging_fingerprint(pool, &work->umf, &umf, err))
		return false;
	names_add_all(pool, &request.key, work->source.sha256, vendor, umf, NULL);
	if (!cache_get(pool, cache, &request, entry, err))
		return false;
	if (entry->reused)
		log_step("%s is in the cache", request.what);
	return true;
}

static json_t *describe_toolchain(const struct work *work, const json_t *record)
{
	const struct tools *tools = work->job.tools;

	return json_pack("{ss so ss so so sb sO}", "kind",
			 tools->portable_prefix ? "conda" : "host", "compiler",
			 json_text(tools->compilers.version), "cmake", tools->cmake_version, "cuda",
			 json_text(work->vendor.version), "umf", json_text(work->umf.version),
			 "tracing", work->job.tracing, "unity", json_object_get(record, "unity"));
}

static bool make_artifact(struct pool *pool, const struct work *work,
			  const struct cache_entry *entry, struct artifact *artifact,
			  struct error *err)
{
	const char *licence = path_find(pool, work->source.tree, "unified-runtime/LICENSE*", NULL);
	struct audit_request request = {
		.item = work->plan->item,
		.name = path_find(pool, entry->tree, "libur_adapter_*", NULL),
		.oneapi = work->plan->request.oneapi,
		.umf_library = work->umf.libraries.items[0],
		.driver_stubs = work->vendor.libraries,
		.cuda_version = work->vendor.version,
	};
	struct findings findings = { 0 };

	if (!request.name || !licence)
		return fail(err, "check the source", "the build has no %s",
			    licence ? "library named libur_adapter_*" : "LICENSE.TXT to ship");
	if (!file_read(pool, request.name, OUTPUT_SIZE_LIMIT, &request.library, err) ||
	    !audit_library(pool, &request, &findings, artifact, err) ||
	    !audit_enforce(path_name(request.name), findings, err))
		return false;
	artifact->source_directory = work->source.tree;
	artifact->source = work->source.provenance;
	artifact->toolchain = json_keep(pool, describe_toolchain(work, entry->record));
	mending_record(pool, &work->mending, artifact);
	if (!patching_list(pool, work->source.tree, &artifact->patches, err))
		return false;
	if (!file_read(pool, licence, 1 << 20, &artifact->licence, err))
		return false;
	if (!work->job.debug_symbols)
		return true;
	return file_read(pool, path_join(pool, entry->tree, "debug"), OUTPUT_SIZE_LIMIT,
			 &artifact->debug_symbols, err);
}

static bool build_one(struct pool *pool, size_t index, void *data, struct error *err)
{
	const struct batch *batch = data;
	const struct work *work = &batch->works[index];
	struct built *result = &batch->results[index];
	struct cache_entry entry;

	if (!compile(pool, &batch->options->cache, work, &entry, err) ||
	    !make_artifact(pool, work, &entry, &result->artifact, err))
		return fail_in(err, "%s", work->name);
	result->pin = work->source.pin;
	result->reused = entry.reused;
	return true;
}

bool build_all(struct pool *pool, const struct build_options *options, struct plans plans,
	       struct built **results, struct error *err)
{
	unsigned threads = plans.count < options->jobs ? (unsigned)plans.count : options->jobs;
	struct batch batch = {
		.options = options,
		.works = pool_alloc(pool, plans.count * sizeof(struct work)),
		.results = pool_alloc(pool, plans.count * sizeof(struct built)),
	};
	struct progress_board *board = progress_board(pool);
	struct tools tools;

	if (!cmake_check_directory(options->cache.directory, err) ||
	    !prerequisites_check(pool, options, plans, &tools, err))
		return false;
	/* One after another, since items share downloads. */
	for (size_t i = 0; i < plans.count; i++) {
		struct work *work = &batch.works[i];

		*work = (struct work){ .plan = &plans.items[i], .tools = tools };
		if (!work_gather(pool, options, work, err))
			return false;
		work->job.jobs = options->jobs / threads;
		work->job.progress = progress_add(pool, board, work->name);
	}
	*results = batch.results;
	return parallel_run(pool, plans.count, threads, build_one, &batch, err);
}
