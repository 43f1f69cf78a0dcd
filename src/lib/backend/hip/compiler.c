/*
 * Code for one AMD GPU runs on no other, and no driver compiles it at run time. So each
 * architecture is a target of its own, and the adapter picks the image that matches.
 */
#include "lib/backend/compiler.h"

#include <string.h>

#include "lib/backend/hip/toolkit.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* What -fsycl-targets=amd_gpu_ARCH takes in oneAPI 2025.3. */
static const char *const targets[] = {
	"gfx700",  "gfx701",  "gfx702",	 "gfx801",  "gfx802",  "gfx803",  "gfx805",  "gfx810",
	"gfx900",  "gfx902",  "gfx904",	 "gfx906",  "gfx908",  "gfx909",  "gfx90a",  "gfx90c",
	"gfx942",  "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx1030", "gfx1031", "gfx1032",
	"gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102", "gfx1103",
	"gfx1150", "gfx1151", "gfx1200", "gfx1201",
};

/* rocminfo adds features, as in gfx90a:sramecc+:xnack-. Code that names none runs with any. */
static const char *parse_arch(struct pool *pool, const char *word)
{
	if (!text_matches(word, "^(amd_gpu_)?gfx[1-9][0-9]{1,2}[0-9a-f](:[a-z]+[-+])*$"))
		return NULL;
	return text_capture(pool, word, "(gfx[0-9a-f]+)");
}

static const char *target_for(const char *arch)
{
	for (size_t i = 0; i < COUNT(targets); i++)
		if (text_equal(targets[i], arch))
			return targets[i];
	return NULL;
}

static bool check_archs(struct pool *pool, struct names archs, struct error *err)
{
	(void)pool;
	FOR_EACH(arch, archs)
		if (!target_for(*arch))
			return fail(err, "leave it out, with --arch or ROCR_VISIBLE_DEVICES",
				    "icpx has no target for %s, and code for another AMD GPU does "
				    "not run on it",
				    *arch);
	return true;
}

static bool aim_at(struct pool *pool, struct names archs, const char *api_version, struct aim *aim,
		   struct error *err)
{
	const struct rocm_parts *parts = aim->toolkit.parts;

	(void)api_version;
	aim->targets = archs;
	aim->path = parts->directory;
	aim->wrapper.name = "rocm";
	FOR_EACH(arch, archs) {
		const char *name =
			text_format(pool, "oclc_isa_version_%s.bc", *arch + strlen("gfx"));

		if (!names_has(parts->libraries, name))
			return fail(err,
				    "use a ROCm that supports this GPU: set ROCM_PATH to it, or "
				    "give it to --rocm",
				    "%s in %s has no device library for %s", aim->toolkit.title,
				    aim->toolkit.root, *arch);
	}
	/* A later icpx may do without it, as the compiler of those ROCm releases does. */
	if (!names_has(parts->libraries, "oclc_daz_opt_off.bc"))
		aim->caveat = text_format(pool,
					  "%s in %s has no oclc_daz_opt_off.bc, which icpx 2025.3 "
					  "needs; give --rocm the device libraries of ROCm 6",
					  aim->toolkit.title, aim->toolkit.root);
	FOR_EACH(name, parts->libraries)
		LIST_ADD(pool, aim->wrapper.files,
			 { *name, path_join(pool, parts->directory, *name), NULL });
	return true;
}

const struct backend_compiler hip_compiler = {
	.arch_example = "gfx90a",
	.arch_advice = "'rocminfo | grep gfx' on a GPU node gives the names",
	.triple = "amdgcn-amd-amdhsa",
	.target_prefix = "amd_gpu_",
	.libspirv = "amdgcn",
	.parse_arch = parse_arch,
	.target_for = target_for,
	.check_archs = check_archs,
	.toolkit_name = "ROCm device library",
	.toolkit_option = "rocm",
	.toolkit_remedy = "install the package rocm-device-libs, or set ROCM_PATH to a ROCm that "
			  "has it",
	.path_flag = "--rocm-device-lib-path=",
	.find_toolkits = rocm_find_toolkits,
	.read_toolkits = rocm_read_toolkits,
	.aim = aim_at,
};
