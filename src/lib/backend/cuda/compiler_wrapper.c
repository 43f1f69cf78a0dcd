#include "lib/backend/cuda/compiler_wrapper.h"

#include "lib/backend/cuda/toolkit.h"
#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "lib/base/template.h"

/* What icpx compiles for when a project names the triple and no architecture. */
#define DEFAULT_ARCH "sm_50"

static const char *reason_for(struct pool *pool, const struct toolkit *toolkit,
			      struct names further)
{
	if (version_compare(toolkit->version, "13") >= 0)
		return "CUDA 13's fatbinary does not take icpx's options";
	if (further.count)
		return "icpx does not put code for each of these GPUs into one image";
	if (!path_find(pool, toolkit->root, "include/cuda.h", NULL) ||
	    !path_find(pool, toolkit->root, "nvvm/libdevice/libdevice.10.bc", NULL))
		return "the toolkit is not laid out as icpx expects";
	return NULL;
}

bool cuda_plan_wrapper(struct pool *pool, struct names further, struct names known, struct aim *aim,
		       struct error *err)
{
	const struct cuda_parts *parts = aim->toolkit.parts;
	const char *dropped = names_has(known, DEFAULT_ARCH) ? "" : DEFAULT_ARCH;
	const struct template_value values[] = {
		{ "PTXAS", parts->ptxas, NULL },
		{ "FATBINARY", parts->fatbinary, NULL },
		{ "TARGET", aim->targets.items[0], NULL },
		{ "FURTHER_ARCHS", names_join(pool, further, " "), NULL },
		{ "DROPPED_DEFAULT", dropped, NULL },
		{ 0 },
	};
	struct wrapper *wrapper = &aim->wrapper;
	const char *ptxas, *fatbinary;

	if (!template_fill(pool, asset_text("src/lib/backend/cuda/compiler_ptxas.sh"), escape_shell,
			   values, &ptxas, err) ||
	    !template_fill(pool, asset_text("src/lib/backend/cuda/compiler_fatbinary.sh"),
			   escape_shell, values, &fatbinary, err))
		return false;
	aim->wrapper_reason = reason_for(pool, &aim->toolkit, further);
	wrapper->name = text_format(pool, "cuda-%s", aim->toolkit.version);
	LIST_ADD(pool, wrapper->files, { "bin/fatbinary", NULL, fatbinary });
	LIST_ADD(pool, wrapper->files, { "bin/ptxas", NULL, ptxas });
	LIST_ADD(pool, wrapper->files, { "include", parts->include, NULL });
	LIST_ADD(pool, wrapper->files, { "nvvm/libdevice", parts->libdevice, NULL });
	if (parts->nvlink)
		LIST_ADD(pool, wrapper->files, { "bin/nvlink", parts->nvlink, NULL });
	return true;
}
