#include "urpack/builder/toolchain/toolchain.h"

#include <stdlib.h>

#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/model/arch.h"
#include "urpack/builder/source/source.h"

#define OLDEST_GCC "7"
#define OLDEST_CMAKE "3.20"

enum {
	PROBE_SECONDS = 60 /* a cluster's compiler may have to come over the network first */
};

/* Empty when there is no such program. The variable may hold several words, as "ccache g++". */
static struct names find_command(struct pool *pool, const char *variable, const char *usual,
				 const char *gnu)
{
	const char *value = getenv(variable);
	struct names words = { 0 };

	if (!value || !*value)
		value = path_program(pool, usual) ? usual : gnu;
	if (path_program(pool, value))
		names_add(pool, &words, value);
	else
		words = names_split(pool, value, " \t");

	const char *program = words.count ? path_program(pool, words.items[0]) : NULL;

	if (!program)
		return (struct names){ 0 };
	words.items[0] = program;
	return words;
}

static void need_command(struct pool *pool, struct needs *needs, const char *variable,
			 const char *usual, const char *package)
{
	const char *value = getenv(variable);

	if (value && *value)
		LIST_ADD(pool, *needs,
			 { text_format(pool, "%s, which $%s names", value, variable), NULL,
			   text_format(pool, "load its module, or unset %s", variable) });
	else
		LIST_ADD(pool, *needs, { usual, package, NULL });
}

/* The first line of its answer, or NULL. */
static const char *ask(struct pool *pool, struct names command, const char *option)
{
	struct process process = { .time_limit = PROBE_SECONDS };
	struct process_result result;
	struct error ignored;

	names_extend(pool, &process.argv, command);
	names_add(pool, &process.argv, option);
	names_add(pool, &process.environment, "LC_ALL=C");
	if (!process_check(pool, &process, &result, &ignored))
		return NULL;
	return text_capture(pool, result.output, "^([^\n]+)");
}

static const char *library_of(struct pool *pool, struct names cxx, const char *name)
{
	const char *path = ask(pool, cxx, text_format(pool, "-print-file-name=%s", name));

	return path && path[0] == '/' ? path_real(pool, path) : NULL;
}

/* Red Hat's gcc-toolset lies in /opt, but links against the system's library. */
static bool has_own_libstdcxx(struct pool *pool, struct names cxx)
{
	const char *shared = library_of(pool, cxx, "libstdc++.so.6");

	if (!shared || text_matches(shared, "^(/usr)?/lib(64)?/([^/]+/)?[^/]+$"))
		return false;
	return library_of(pool, cxx, "libstdc++.a") != NULL;
}

/* conda's is only there under a longer name, beside the compiler, where CMake finds it too. */
static bool has_objcopy(struct pool *pool, struct names cxx)
{
	if (path_program(pool, "objcopy"))
		return true;
	return cxx.count && path_find(pool, path_parent(pool, cxx.items[0]), "*-objcopy", NULL);
}

/* As a distribution, a module, Spack or conda sets them. Adds to `needs` what is missing or old. */
static struct compilers find_host_compilers(struct pool *pool, struct needs *needs)
{
	struct names cc = find_command(pool, "CC", "cc", "gcc");
	struct names cxx = find_command(pool, "CXX", "c++", "g++");

	if (!cc.count)
		need_command(pool, needs, "CC", "cc", "gcc");
	if (!cxx.count)
		need_command(pool, needs, "CXX", "c++",
			     system_family(NULL) == SYSTEM_DEBIAN ? "g++" : "gcc-c++");
	if (!has_objcopy(pool, cxx))
		LIST_ADD(pool, *needs, { "objcopy", "binutils", NULL });
	if (!cxx.count)
		return (struct compilers){ 0 };

	struct compilers found = { .cc = names_join(pool, cc, " "),
				   .cxx = names_join(pool, cxx, " "),
				   .version = ask(pool, cxx, "--version"),
				   .own_libstdcxx = has_own_libstdcxx(pool, cxx) };
	const char *number = ask(pool, cxx, "-dumpversion");

	if (!found.version || !number || version_compare(number, OLDEST_GCC) < 0)
		LIST_ADD(pool, *needs,
			 { text_format(pool,
				       "a C++17 compiler, gcc " OLDEST_GCC " or newer (not %s)",
				       found.cxx),
			   NULL, "name a newer one in CXX, or use --toolchain conda" });
	return found;
}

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

/* `otherwise` says how to do without the download; it may be NULL. */
static void check_download(struct pool *pool, const struct cache *cache,
			   const struct sdk_download *download, const char *otherwise,
			   struct needs *needs)
{
	struct cache_request request = pinned_request(pool, download);
	struct need need;

	if (!download->what || cache_has(cache, &request))
		return;
	if (cache->offline)
		need = (struct need){ text_format(pool, "%s in the cache", download->what), NULL,
				      CACHE_FETCH_ADVICE };
	else if (download->conda.count && !path_program(pool, "micromamba"))
		need = (struct need){ text_format(pool, "micromamba, to get %s", download->what),
				      NULL, "put micromamba in PATH" };
	else
		return;
	LIST_ADD(pool, *needs, need);
	if (otherwise)
		LIST_ADD(pool, *needs, { need.what, NULL, text_format(pool, "or %s", otherwise) });
}

static void check_plan(struct pool *pool, const struct cache *cache, const struct plan *plan,
		       struct needs *needs)
{
	FOR_EACH(need, plan->vendor.needs)
		LIST_ADD(pool, *needs, *need);
	FOR_EACH(need, plan->umf.needs)
		LIST_ADD(pool, *needs, *need);
	if (cache->offline && !source_is_local(cache, &plan->source))
		LIST_ADD(pool, *needs,
			 { text_format(pool, "the source of oneAPI %s in the cache",
				       plan->item.release->version),
			   NULL, CACHE_FETCH_ADVICE });
	if (plan->patches.count)
		find_program(pool, needs, "patch", "patch");
	FOR_EACH(patch, plan->patches)
		if (cache->offline && !patching_is_local(cache, patch))
			LIST_ADD(pool, *needs,
				 { text_format(pool, "the patch %s in the cache", patch->name),
				   NULL, CACHE_FETCH_ADVICE });
	if (!plan->vendor.sdk.root)
		check_download(pool, cache, &plan->vendor.download, plan->vendor.download.remedy,
			       needs);
	if (!plan->umf.sdk.root)
		check_download(pool, cache, &plan->umf.download, plan->umf.download.remedy, needs);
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
			check_download(pool, &options->cache, &compiler, NULL, &needs);
		else if (!tools->compilers.cxx)
			tools->compilers = find_host_compilers(pool, &needs);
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
