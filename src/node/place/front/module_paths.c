/*
 * Prints the directories that LD_LIBRARY_PATH needs for a tree's adapter, the tree's own lib first.
 * If PATH lacks oneAPI's compiler or sycl-ls, a ";" and their directory follow. It fails with the
 * reason if the adapter is of no use to the oneAPI at hand.
 */
#include "node/place/front/front.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "node/place/companions.h"
#include "node/place/judgement.h"

static enum visit_outcome find_fit(struct libdir *libdir, void *data)
{
	struct judgement runtime = judgement_of(libdir);

	(void)data;
	return judgement_accepts(libdir, &runtime) ? VISIT_DONE : VISIT_NOTHING_HERE;
}

static bool find_runtime(struct placement *run, const char *prefix, struct oneapi *runtime)
{
	const char *release = run->profile->receipt.oneapi_version;
	struct pool *pool = run->pool;
	const struct oneapi *active = oneapi_active(pool);

	if (active) {
		const char *place = active->prefix;

		return libdir_first_root(run, (struct names){ &place, 1 }, find_fit, runtime) ||
		       placement_fail(run, "it is for oneAPI %s alone; load that instead of %s",
				      release, place);
	}

	const char *record = file_text(pool, path_join(pool, prefix, ONEAPI_ROOT_RECORD));
	struct names searched = names_split(pool, record ?: "", "\n");

	run->named_roots = true;
	if (libdir_first_root(run, searched, find_fit, runtime))
		return true;
	run->named_roots = false;

	struct names usual = front_usual_roots(run);

	names_extend(pool, &searched, usual);
	return libdir_first_root(run, usual, find_fit, runtime) ||
	       placement_fail(run, "no oneAPI %s runtime in %s; load it first", release,
			      libdir_describe_roots(run, searched));
}

static struct names library_directories(const struct placement *run, const char *prefix,
					const struct oneapi *runtime)
{
	const char *const needed[] = { runtime->libsycl ? path_name(runtime->libsycl) : LOADER_NAME,
				       run->profile->umf_soname, HWLOC_SONAME };
	struct names directories = { 0 };

	names_add(run->pool, &directories, path_join(run->pool, prefix, "lib"));
	for (size_t i = 0; i < COUNT(needed); i++) {
		if (!needed[i] || oneapi_on_library_path(run->pool, needed[i]))
			continue;

		const char *directory = companions_directory(run, runtime, needed[i]);

		if (directory)
			names_add_once(run->pool, &directories, directory);
	}
	return directories;
}

/* ";BIN", or "" */
static const char *program_directory(struct pool *pool, const struct oneapi *runtime)
{
	static const char *const programs[] = { "icpx", "sycl-ls" };
	const char *bin =
		path_join(pool, layout_prefix_of(pool, runtime->library_directory), "bin");

	for (size_t i = 0; !strpbrk(bin, ":;\n") && i < COUNT(programs); i++)
		if (path_program(pool, path_join(pool, bin, programs[i])) &&
		    !path_program(pool, programs[i]))
			return text_format(pool, ";%s", bin);
	return "";
}

static bool print_paths(struct placement *run, const char *program)
{
	struct pool *pool = run->pool;
	const char *prefix = path_real(pool, path_join(pool, path_parent(pool, program), ".."));
	const char *adapter = text_format(pool, "%s/lib/%s", prefix ?: "..",
					  backend_soname(pool, run->profile->backend));
	struct oneapi runtime;
	struct error err;

	if (!prefix || !file_map(pool, adapter, &run->payload, &err))
		return placement_fail(run, "%s is missing; install it again", adapter);
	if (!find_runtime(run, prefix, &runtime))
		return false;

	struct names directories = library_directories(run, prefix, &runtime);

	FOR_EACH(directory, directories)
		if (strpbrk(*directory, ":;\n"))
			return placement_fail(run, "LD_LIBRARY_PATH cannot hold %s", *directory);
	printf("%s%s\n", names_join(pool, directories, ":"), program_directory(pool, &runtime));
	return true;
}

int front_paths(struct placement *run, const char *program)
{
	run->problems = pool_alloc(run->pool, sizeof(*run->problems));
	if (print_paths(run, program))
		return FRONT_DONE;
	/* Which roots were passed over matters only when none is left. */
	FOR_EACH(problem, *run->problems)
		fprintf(stderr, "%s\n", *problem);
	return FRONT_FAILED;
}
