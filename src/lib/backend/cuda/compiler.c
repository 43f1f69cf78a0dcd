/*
 * SYCL loads only one of a program's NVIDIA images, so there is one target, which the oldest GPU
 * can run. The toolkit then makes the others' code from its PTX.
 */
#include "lib/backend/compiler.h"

#include <stdlib.h>
#include <string.h>

#include "lib/backend/cuda/compiler_wrapper.h"
#include "lib/backend/cuda/toolkit.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/model/cuda_calls.h"

/* What -fsycl-targets=nvidia_gpu_ARCH takes in oneAPI 2025.3, oldest first. */
static const char *const targets[] = { "sm_50", "sm_52", "sm_53", "sm_60", "sm_61",
				       "sm_62", "sm_70", "sm_72", "sm_75", "sm_80",
				       "sm_86", "sm_87", "sm_89", "sm_90" };

/* It has instructions that no other GPU has, earlier or later. */
#define EXCLUSIVE_TARGET "sm_90a"

static long level(const char *arch)
{
	return strtol(arch + strlen("sm_"), NULL, 10);
}

static const char *oldest(struct names archs)
{
	const char *found = archs.items[0];

	FOR_EACH(arch, archs)
		if (level(*arch) < level(found))
			found = *arch;
	return found;
}

static const char *parse_arch(struct pool *pool, const char *word)
{
	if (!text_matches(word, "^((nvidia_gpu_)?sm_?)?([1-9][0-9]?\\.?[0-9]|9\\.?0a)$"))
		return NULL;

	struct names parts = names_split(pool, strpbrk(word, "123456789"), ".");

	return text_format(pool, "sm_%s", names_join(pool, parts, ""));
}

/* The newest target that a GPU can run. `known`, unless it is NULL, narrows the choice. */
static const char *newest_target(const char *arch, const struct names *known)
{
	if (text_equal(arch, EXCLUSIVE_TARGET))
		return !known || names_has(*known, arch) ? arch : NULL;
	for (size_t i = COUNT(targets); i--;)
		if (level(targets[i]) <= level(arch) && (!known || names_has(*known, targets[i])))
			return targets[i];
	return NULL;
}

static const char *target_for(const char *arch)
{
	return newest_target(arch, NULL);
}

static bool check_archs(struct pool *pool, struct names archs, struct error *err)
{
	(void)pool;
	if (archs.count > 1 && names_has(archs, EXCLUSIVE_TARGET))
		return fail_usage(err, "name it alone, or name sm_90",
				  "code for " EXCLUSIVE_TARGET " runs on no other GPU");
	if (!target_for(oldest(archs)))
		return fail(err, "leave it out, with --arch or CUDA_VISIBLE_DEVICES",
			    "%s is older than %s, the oldest GPU that icpx compiles for",
			    oldest(archs), targets[0]);
	return true;
}

static bool read_known_archs(struct pool *pool, const struct toolkit *toolkit, struct names *known,
			     struct error *err)
{
	const struct cuda_parts *parts = toolkit->parts;
	const char *help = process_output(pool, parts->ptxas, "--help", NULL);
	struct names words = names_split(pool, help ? help : "", "'");

	FOR_EACH(word, words)
		if (text_starts(*word, "sm_") && text_matches(*word, "^sm_[0-9]{2,3}[a-z]?$"))
			names_add(pool, known, *word);
	return known->count || fail(err, "reinstall the CUDA toolkit",
				    "'%s --help' lists no GPU architecture", parts->ptxas);
}

static bool check_driver(struct pool *pool, const struct toolkit *toolkit, const char *api_version,
			 struct error *err)
{
	const char *least = cuda_least_driver(toolkit->version);
	long runs = api_version ? strtol(api_version, NULL, 10) : 0;

	if (!runs || strtol(toolkit->version, NULL, 10) <= runs)
		return true;
	return fail(err,
		    text_format(pool,
				"set CUDA_HOME to a CUDA %ld toolkit, or update the driver%s%s",
				runs, least ? " to " : "", least ? least : ""),
		    "the driver runs CUDA up to %s, so it cannot load what CUDA %s in %s compiles",
		    api_version, toolkit->version, toolkit->root);
}

static bool aim_at(struct pool *pool, struct names archs, const char *api_version, struct aim *aim,
		   struct error *err)
{
	const struct toolkit *toolkit = &aim->toolkit;
	struct names known = { 0 }, further = { 0 };
	const char *first = oldest(archs);

	if (!check_driver(pool, toolkit, api_version, err) ||
	    !read_known_archs(pool, toolkit, &known, err))
		return false;
	if (level(first) < level(oldest(known)))
		return fail(err,
			    level(first) < 75 ? "use a CUDA 12 toolkit, of which 12.9 is the last: "
						"set CUDA_HOME to it, or give it to --cuda"
					      : "use an older toolkit: set CUDA_HOME to it",
			    "CUDA %s in %s has dropped %s; it starts at %s", toolkit->version,
			    toolkit->root, first, oldest(known));

	const char *target = newest_target(first, &known);

	if (!target)
		return fail(err, "use a CUDA 12 or 13 toolkit",
			    "CUDA %s in %s and icpx have no target for %s in common",
			    toolkit->version, toolkit->root, first);
	names_add(pool, &aim->targets, target);
	aim->path = toolkit->root;

	struct names others = names_without(pool, archs, aim->targets);

	FOR_EACH(arch, others)
		names_add(pool, names_has(known, *arch) ? &further : &aim->just_in_time, *arch);
	if (aim->just_in_time.count)
		aim->caveat = text_format(
			pool, "%s does not know %s, so the driver will compile for it at run time",
			toolkit->title, names_join(pool, aim->just_in_time, ", "));
	return cuda_plan_wrapper(pool, further, known, aim, err);
}

const struct backend_compiler cuda_compiler = {
	.arch_example = "sm_80,sm_90",
	.arch_advice = "'nvidia-smi --query-gpu=compute_cap --format=csv' on a GPU node gives the "
		       "numbers",
	.triple = "nvptx64-nvidia-cuda",
	.target_prefix = "nvidia_gpu_",
	.libspirv = "nvptx64",
	.parse_arch = parse_arch,
	.target_for = target_for,
	.check_archs = check_archs,
	.toolkit_name = "CUDA toolkit",
	.toolkit_option = "cuda",
	.toolkit_remedy = "install NVIDIA's CUDA toolkit with its compiler, or set CUDA_HOME to a "
			  "whole toolkit",
	.path_flag = "--cuda-path=",
	.find_toolkits = cuda_find_toolkits,
	.read_toolkits = cuda_read_toolkits,
	.aim = aim_at,
};
