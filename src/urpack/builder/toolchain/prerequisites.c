#include "urpack/builder/toolchain/prerequisites.h"

#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/model/arch.h"
#include "urpack/builder/source/patching.h"
#include "urpack/builder/toolchain/pinned.h"

#define OLDEST_CMAKE "3.20"

static const char *version_line(struct pool *pool, const char *program)
{
	const char *said = program ? process_output(pool, program, "--version", NULL) : NULL;

	return said ? text_capture(pool, said, "^([^\n]+)") : NULL;
}

static const char *find_program(struct pool *pool, struct needs *needs, const char *name,
				const char *package)
{
	const char *path = path_program(pool, name);

	if (!path)
		LIST_ADD(pool, *needs, { name, package, NULL });
	return path;
}

static void find_cmake(struct pool *pool, struct needs *needs, struct tools *tools)
{
	tools->cmake = path_program(pool, "cmake");

	const char *line = version_line(pool, tools->cmake);

	tools->cmake_version = line ? text_capture(pool, line, "([0-9]+\\.[0-9.]+)") : NULL;
	if (!tools->cmake_version)
		LIST_ADD(pool, *needs, { "cmake " OLDEST_CMAKE " or newer", "cmake", NULL });
	else if (version_compare(tools->cmake_version, OLDEST_CMAKE) < 0)
		LIST_ADD(pool, *needs,
			 { text_format(pool, "cmake " OLDEST_CMAKE " or newer (%s is %s)",
				       tools->cmake, tools->cmake_version),
			   NULL, "put a newer cmake first in PATH; conda-forge has one" });
}

static void check_download(struct pool *pool, const struct cache *cache,
			   const struct sdk_download *download, struct needs *needs)
{
	struct cache_request request = pinned_request(pool, download);

	if (!download->what || cache_has(cache, &request))
		return;
	if (cache->offline)
		LIST_ADD(pool, *needs,
			 { text_format(pool, "%s in the cache", download->what), NULL,
			   CACHE_BRING });
	else if (download->conda.count && !path_program(pool, "micromamba"))
		LIST_ADD(pool, *needs,
			 { text_format(pool, "micromamba, to get %s", download->what), NULL,
			   "put micromamba in PATH" });
}

static void check_plan(struct pool *pool, const struct cache *cache, const struct plan *plan,
		       struct needs *needs)
{
	FOR_EACH(need, plan->vendor.needs)
		LIST_ADD(pool, *needs, *need);
	FOR_EACH(need, plan->umf.needs)
		LIST_ADD(pool, *needs, *need);
	if (cache->offline && !source_is_at_hand(cache, &plan->source))
		LIST_ADD(pool, *needs,
			 { text_format(pool, "the source of oneAPI %s in the cache",
				       plan->item.release->version),
			   NULL, CACHE_BRING });
	if (plan->patches.count)
		find_program(pool, needs, "patch", "patch");
	FOR_EACH(patch, plan->patches)
		if (cache->offline && !patching_is_at_hand(cache, patch))
			LIST_ADD(pool, *needs,
				 { text_format(pool, "the patch %s in the cache", patch->name),
				   NULL, CACHE_BRING });
	if (!plan->vendor.sdk.root)
		check_download(pool, cache, &plan->vendor.download, needs);
	if (!plan->umf.sdk.root)
		check_download(pool, cache, &plan->umf.download, needs);
}

static bool report(struct pool *pool, struct needs needs, struct error *err)
{
	struct names missing = { 0 }, packages = { 0 }, remedies = { 0 };

	FOR_EACH(need, needs) {
		names_add_once(pool, &missing, need->what);
		if (need->packages)
			names_add_once(pool, &packages, need->packages);
	}
	if (packages.count)
		names_add(pool, &remedies,
			  system_install_command(pool, system_family(NULL), packages));
	FOR_EACH(need, needs)
		if (need->advice)
			names_add_once(pool, &remedies, need->advice);
	return fail(err, names_join(pool, remedies, "\n       "), "this machine lacks:\n  - %s",
		    names_join(pool, missing, "\n  - "));
}

bool prerequisites_check(struct pool *pool, const struct build_options *options, struct plans plans,
			 struct tools *tools, struct error *err)
{
	const char *machine = system_machine(pool);
	const struct arch *arch = arch_named(machine);
	struct sdk_download compiler = pinned_compiler(options->manifest);
	struct needs needs = { 0 };

	if (!arch || !arch->has_oneapi)
		return fail(
			err,
			"build on x86_64; here, 'urpack pack --library FILE' can still audit and "
			"package an x86_64 adapter, or one built with an open-source DPC++",
			"this machine is %s, and Intel ships oneAPI for x86_64 alone", machine);
	*tools = (struct tools){ .ninja = path_program(pool, "ninja") };
	find_cmake(pool, &needs, tools);
	if (!tools->ninja)
		find_program(pool, &needs, "make", "make");
	tools->python = find_program(pool, &needs, "python3", "python3");
	FOR_EACH(plan, plans) {
		if (plan->request.conda)
			check_download(pool, &options->cache, &compiler, &needs);
		else if (!tools->compilers.cxx)
			tools->compilers = host_compiler_find(pool, &needs);
		check_plan(pool, &options->cache, plan, &needs);
	}
	return !needs.count || report(pool, needs, err);
}

bool tools_use_conda(struct pool *pool, const char *prefix, struct tools *tools, struct error *err)
{
	struct compilers *compilers = &tools->compilers;

	tools->portable_prefix = prefix;
	compilers->cc = path_find(pool, prefix, "bin/*-conda-linux-gnu-gcc", NULL);
	compilers->cxx = path_find(pool, prefix, "bin/*-conda-linux-gnu-g++", NULL);
	compilers->version = version_line(pool, compilers->cxx);
	compilers->own_libstdcxx = true;
	return (compilers->cc && compilers->version) ||
	       fail(err, "list gxx_impl_linux-64 under toolchain.conda.compiler in the manifest",
		    "no working compiler in %s", prefix);
}
