#include "urpack/builder/build.h"

#include "lib/base/asset.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "urpack/builder/toolchain/toolchain.h"
#include "urpack/io/digest.h"
#include "urpack/io/parallel.h"

#define LIBRARY_SPEC "jansson=2.14.1"
#define COMPILE_FLAGS                                                                              \
	"-std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -iquote src -pthread -O2 -fPIE "          \
	"-ffunction-sections -fdata-sections -D_FORTIFY_SOURCE=2 -fstack-protector-strong"

enum {
	SIZE_LIMIT = 64 << 20
};

/* NODE_FILES in the Makefile. */
extern const struct asset node_sources[];

struct compilation {
	const char *cc;
	const char *library_prefix;
	unsigned jobs;
	const char *directory;
	struct names sources;
};

struct sdk_download node_library_download(struct pool *pool)
{
	struct sdk_download download = { .what = "conda's Jansson, for " NODE_PROGRAM };

	names_add(pool, &download.conda, LIBRARY_SPEC);
	return download;
}

/* With nothing from the environment that could bring in this machine's headers or libraries. */
static struct process compiler_call(struct pool *pool, const struct compilation *compilation)
{
	struct process process = { .directory = compilation->directory };

	names_add(pool, &process.argv, compilation->cc);
	names_add_all(pool, &process.environment, "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH",
		      "LD_RUN_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH", NULL);
	return process;
}

static bool compile_one(struct pool *pool, size_t index, void *data, struct error *err)
{
	const struct compilation *compilation = data;
	const char *source = compilation->sources.items[index];
	struct process process = compiler_call(pool, compilation);

	names_extend(pool, &process.argv, names_split(pool, COMPILE_FLAGS, " "));
	names_add_all(pool, &process.argv, "-isystem",
		      path_join(pool, compilation->library_prefix, "include"), "-c", source, "-o",
		      text_format(pool, "%s.o", source), NULL);
	return process_check(pool, &process, NULL, err);
}

/* As in the Makefile, what is not C is built into the program. */
static bool write_sources(struct pool *pool, struct compilation *compilation, struct error *err)
{
	struct process embed = { .directory = compilation->directory };
	struct process_result table;

	names_add_all(pool, &embed.argv, "sh", "scripts/embed", "assets", NULL);
	for (const struct asset *file = node_sources; file->path; file++) {
		if (!file_write(path_join(pool, compilation->directory, file->path), 0644,
				file->content, err))
			return false;
		if (text_ends(file->path, ".c"))
			names_add(pool, &compilation->sources, file->path);
		else if (!text_ends(file->path, ".h"))
			names_add(pool, &embed.argv, file->path);
	}
	names_add(pool, &compilation->sources, "assets.c");
	return process_check(pool, &embed, &table, err) &&
	       file_write(path_join(pool, compilation->directory, "assets.c"), 0644,
			  text_bytes(table.output), err);
}

static bool link_program(struct pool *pool, const struct compilation *compilation, const char *path,
			 struct error *err)
{
	struct process process = compiler_call(pool, compilation);

	FOR_EACH(source, compilation->sources)
		names_add(pool, &process.argv, text_format(pool, "%s.o", *source));
	names_add_all(pool, &process.argv, "-pie", "-Wl,--build-id", "-o", path, "-L",
		      path_join(pool, compilation->library_prefix, "lib"), "@src/node/link.flags",
		      NULL);
	return process_check(pool, &process, NULL, err);
}

static bool fill(struct pool *pool, struct cache_entry *entry, const void *data, struct error *err)
{
	struct compilation compilation = *(const struct compilation *)data;

	compilation.directory = entry->scratch;
	log_step("compiling " NODE_PROGRAM " with the conda toolchain");
	return write_sources(pool, &compilation, err) &&
	       parallel_run(pool, compilation.sources.count, compilation.jobs, compile_one,
			    &compilation, err) &&
	       directory_create(entry->tree, err) &&
	       link_program(pool, &compilation, path_join(pool, entry->tree, NODE_PROGRAM), err);
}

static struct names cache_key(struct pool *pool, const struct manifest *manifest)
{
	struct digest *digest = digest_begin(pool);
	struct names key = { 0 };

	for (const struct asset *file = node_sources; file->path; file++) {
		digest_add_field(digest, file->path);
		digest_add_field(digest, file->content.data);
	}
	names_add_all(pool, &key, digest_end(pool, digest), COMPILE_FLAGS, LIBRARY_SPEC, NULL);
	names_extend(pool, &key, pinned_compiler(manifest).conda);
	return key;
}

static bool build_program(struct pool *pool, const struct build_options *options,
			  const struct cache_request *library_request, struct node_program *program,
			  struct error *err)
{
	struct sdk_download download = pinned_compiler(options->manifest);
	struct cache_request compiler_request = pinned_request(pool, &download);
	struct cache_entry compiler, library, made;
	struct tools tools = { 0 };

	if (!cache_get(pool, &options->cache, &compiler_request, &compiler, err) ||
	    !tools_use_conda(pool, compiler.tree, &tools, err) ||
	    !cache_get(pool, &options->cache, library_request, &library, err))
		return false;

	const struct compilation compilation = { .cc = tools.compilers.cc,
						 .library_prefix = library.tree,
						 .jobs = options->jobs };
	const struct cache_request request = { .kind = "node",
					       .key = cache_key(pool, options->manifest),
					       .what = NODE_PROGRAM " of the conda toolchain",
					       .fill = fill,
					       .data = &compilation };

	return cache_get(pool, &options->cache, &request, &made, err) &&
	       file_read(pool, path_join(pool, made.tree, NODE_PROGRAM), SIZE_LIMIT,
			 &program->program, err) &&
	       file_read(pool, path_join(pool, library.tree, "lib/" NODE_LIBRARY), SIZE_LIMIT,
			 &program->library, err);
}

bool node_program_for_plans(struct pool *pool, const struct build_options *options,
			    struct plans plans, const struct node_program **program,
			    struct error *err)
{
	struct sdk_download download = node_library_download(pool);
	struct cache_request library = pinned_request(pool, &download);
	bool portable = false;

	FOR_EACH(plan, plans)
		portable |= plan->request.conda;
	if (!portable)
		return true;
	if (options->cache.offline && !cache_has(&options->cache, &library)) {
		log_warning("leaving out " NODE_PROGRAM
			    ", as the cache lacks its Jansson; " CACHE_FETCH_ADVICE);
		*program = NULL;
		return true;
	}

	struct node_program *built = pool_alloc(pool, sizeof(*built));

	*program = built;
	return build_program(pool, options, &library, built, err) || fail_in(err, NODE_PROGRAM);
}
