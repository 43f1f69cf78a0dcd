#include "urpack/builder/build.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/audit/audit.h"
#include "urpack/builder/compile/cmake.h"
#include "urpack/builder/source_review.h"
#include "urpack/builder/toolchain/toolchain.h"
#include "urpack/io/digest.h"
#include "urpack/io/parallel.h"

enum {
	OUTPUT_SIZE_LIMIT = 512 << 20
};

/* One item: all that its compile needs, downloaded where the plan says so. */
struct work {
	const struct plan *plan;
	const char *name;
	struct tools tools;
	struct source_review review;
	struct sdk vendor;
	struct sdk umf;
	struct cmake_job job;
};

struct batch {
	const struct build_options *options;
	struct work *works;
	struct built *results;
};

static bool download(struct pool *pool, const struct cache *cache,
		     const struct sdk_download *wanted, const char **prefix, struct error *err)
{
	struct cache_request request = pinned_request(pool, wanted);
	struct cache_entry entry;

	if (!cache_get(pool, cache, &request, &entry, err))
		return false;
	*prefix = entry.tree;
	return true;
}

static bool get_sdks(struct pool *pool, const struct cache *cache, struct work *work,
		     struct error *err)
{
	const struct plan *plan = work->plan;
	const struct backend_builder *builder = builder_of(plan->item.backend);
	const char *prefix;

	work->vendor = plan->vendor.sdk;
	work->umf = plan->umf.sdk;
	if (!work->vendor.root &&
	    (!download(pool, cache, &plan->vendor.download, &prefix, err) ||
	     !builder->open_download(pool, &plan->request, prefix, &work->vendor, err)))
		return false;
	if (work->umf.root)
		return true;
	return download(pool, cache, &plan->umf.download, &prefix, err) &&
	       umf_open_download(pool, &plan->request, prefix, &work->umf, err);
}

static bool get_compiler(struct pool *pool, const struct build_options *options, struct work *work,
			 struct error *err)
{
	struct sdk_download compiler = pinned_compiler(options->manifest);
	const char *prefix;

	if (!work->plan->request.conda)
		return true;
	return download(pool, &options->cache, &compiler, &prefix, err) &&
	       tools_use_conda(pool, prefix, &work->tools, err);
}

static bool choose_tracing(struct pool *pool, enum tracing wanted, struct work *work,
			   struct error *err)
{
	bool has_xpti = path_find(pool, work->review.source.tree, "xpti/src/xpti_proxy.cpp", NULL);

	if (wanted == TRACING_OFF)
		return true;
	work->job.tracing = has_xpti && work->vendor.can_trace;
	if (work->job.tracing || wanted == TRACING_AUTO)
		return true;
	return has_xpti ? fail(err, "check the manifest's toolchain",
			       "--tracing on, but the toolkit lacks the headers for it")
			: fail(err,
			       "give --source all of intel/llvm, or xpti beside unified-runtime",
			       "--tracing on, but the source has no xpti directory");
}

static bool find_hwloc(struct pool *pool, struct work *work, struct error *err)
{
	struct elf_facts umf;

	if (!work->plan->item.backend->uses_umf)
		return true;
	if (!elf_read(pool, work->umf.libraries.items[0], &umf, err))
		return false;
	FOR_EACH(soname, umf.needed)
		if (text_matches(*soname, "^" HWLOC_STEM "[0-9]+$"))
			work->job.hwloc = *soname;
	return true;
}

static bool gather_inputs(struct pool *pool, const struct build_options *options, struct work *work,
			  struct error *err)
{
	const struct plan *plan = work->plan;

	work->name = item_package_name(pool, &options->manifest->package, plan->item);
	if (!source_review_run(pool, options, plan, &work->review, err) ||
	    !get_sdks(pool, &options->cache, work, err) || !get_compiler(pool, options, work, err))
		return false;
	work->job = (struct cmake_job){
		.name = work->name,
		.backend = plan->item.backend,
		.source_tree = work->review.source.tree,
		.guard = { plan->item.backend, work->review.interface,
			   mending_build_record(pool, &work->review.mending) },
		.mending = &work->review.mending,
		.tools = &work->tools,
		.vendor = &work->vendor,
		.umf = &work->umf,
		.search_path = layout_search_path(pool, plan->item.release->version,
						  plan->item.release->umf_version),
		.unity = options->unity,
		.debug_symbols = options->debug_symbols,
	};
	return find_hwloc(pool, work, err) &&
	       choose_tracing(pool, plan->request.tracing, work, err);
}

/* Changes whenever what the compiler and the linker would read does. */
static bool sdk_fingerprint(struct pool *pool, const struct sdk *sdk, const char **sha256,
			    struct error *err)
{
	struct digest *digest = digest_begin(pool);

	FOR_EACH(part, sdk->parts) {
		const char *tree = NULL;

		if (path_is_directory(part->path) &&
		    !digest_of_tree(pool, part->path, NULL, &tree, err))
			return false;
		digest_add_field(digest, part->name);
		digest_add_field(digest, tree);
		if (path_is_file(part->path) && !digest_add_file(digest, part->path, err))
			return false;
	}
	*sha256 = digest_end(pool, digest);
	return true;
}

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
		 job.tracing ? "on" : "off", work->review.mending.chosen.count);
	if (!cmake_build(pool, &job, entry->scratch, entry->tree, &unity, err))
		return false;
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

	if (!sdk_fingerprint(pool, &work->vendor, &vendor, err) ||
	    !sdk_fingerprint(pool, &work->umf, &umf, err))
		return false;
	names_add_all(pool, &request.key, work->review.source.sha256, vendor, umf, NULL);
	if (!cache_get(pool, cache, &request, entry, err))
		return false;
	if (entry->reused)
		log_step("%s is in the cache", request.what);
	return true;
}

/* Tracing that nobody asked for must not cost the user the adapter. */
static bool compile_with_optional_tracing(struct pool *pool, const struct cache *cache,
					  struct work *work, struct cache_entry *entry,
					  struct error *err)
{
	if (compile(pool, cache, work, entry, err))
		return true;
	if (!work->job.tracing || work->plan->request.tracing != TRACING_AUTO ||
	    !text_matches(text_lower(pool, err->cause), "xpti|cupti|/tracing\\."))
		return false;
	log_warning("%s does not build with tracing, so it is built with --tracing off: %s",
		    work->name, err->cause);
	work->job.tracing = false;
	return compile(pool, cache, work, entry, err);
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
	const char *licence =
		path_find(pool, work->review.source.tree, "unified-runtime/LICENSE*", NULL);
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
	artifact->source_directory = work->review.source.tree;
	artifact->source = work->review.source.provenance;
	artifact->toolchain = json_keep(pool, describe_toolchain(work, entry->record));
	mending_record(pool, &work->review.mending, artifact);
	if (!patching_list(pool, work->review.source.tree, &artifact->patches, err))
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
	struct work *work = &batch->works[index];
	struct built *result = &batch->results[index];
	struct cache_entry entry;

	if (!compile_with_optional_tracing(pool, &batch->options->cache, work, &entry, err) ||
	    !make_artifact(pool, work, &entry, &result->artifact, err))
		return fail_in(err, "%s", work->name);
	result->pin = work->review.source.pin;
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
	struct tools tools;

	if (!cmake_check_directory(options->cache.directory, err) ||
	    !prerequisites_check(pool, options, plans, &tools, err))
		return false;
	/* One after another, since items share downloads. */
	for (size_t i = 0; i < plans.count; i++) {
		struct work *work = &batch.works[i];

		*work = (struct work){ .plan = &plans.items[i], .tools = tools };
		if (!gather_inputs(pool, options, work, err))
			return false;
		work->job.jobs = options->jobs / threads;
		work->job.live_progress = threads == 1 && log_has_status();
	}
	*results = batch.results;
	return parallel_run(pool, plans.count, threads, build_one, &batch, err);
}
