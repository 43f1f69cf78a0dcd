#include "urpack/builder/toolchain/host_compiler.h"

#include <stdlib.h>

#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"

#define OLDEST_GCC "7"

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

struct compilers host_compiler_find(struct pool *pool, struct needs *needs)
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
