#include "lib/backend/cuda/toolkit.h"

#include "lib/backend/cuda/toolkit_search.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"

static const char *find_part(struct pool *pool, const char *system_root, const char *top,
			     const char *name)
{
	const char *path = path_join(pool, top, name);

	return sysroot_is_file(system_root, path) ? path : NULL;
}

static const char *find_libdevice(struct pool *pool, const char *system_root, const char *top)
{
	const char *file = find_part(pool, system_root, top, "nvvm/libdevice/libdevice.10.bc");

	if (!file) /* Debian's place */
		file = find_part(pool, system_root, top,
				 "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc");
	return file ? path_parent(pool, file) : NULL;
}

static struct toolkit toolkit_of(struct pool *pool, const char *system_root,
				 const struct cuda *cuda)
{
	const char *top = sysroot_inside(system_root, cuda->root);
	struct cuda_parts *parts = pool_alloc(pool, sizeof(*parts));
	struct names lacks = { 0 };

	*parts = (struct cuda_parts){
		.include = sysroot_inside(system_root, cuda->include),
		.ptxas = find_part(pool, system_root, top, "bin/ptxas"),
		.fatbinary = find_part(pool, system_root, top, "bin/fatbinary"),
		.nvlink = find_part(pool, system_root, top, "bin/nvlink"),
		.libdevice = find_libdevice(pool, system_root, top),
	};
	if (!parts->ptxas)
		names_add(pool, &lacks, "ptxas");
	if (!parts->fatbinary)
		names_add(pool, &lacks, "fatbinary");
	if (!parts->libdevice)
		names_add(pool, &lacks, "libdevice");
	return (struct toolkit){
		.root = top,
		.version = cuda->version,
		.title = text_format(pool, "CUDA %s", cuda->version),
		.lacks = lacks.count ? names_join(pool, lacks, ", ") : NULL,
		.parts = parts,
	};
}

static struct toolkits toolkits_at(struct pool *pool, const char *system_root, struct names roots)
{
	struct toolkits found = { 0 };

	FOR_EACH(root, roots) {
		struct error none;
		struct cuda cuda;

		if (sysroot_inside(system_root, *root) && cuda_probe(pool, *root, &cuda, &none))
			LIST_ADD(pool, found, toolkit_of(pool, system_root, &cuda));
	}
	return found;
}

struct toolkits cuda_find_toolkits(struct pool *pool, const char *system_root)
{
	return toolkits_at(pool, system_root, cuda_roots(pool, system_root));
}

bool cuda_read_toolkits(struct pool *pool, const char *path, struct toolkits *toolkits,
			struct error *err)
{
	struct cuda cuda;

	*toolkits = toolkits_at(pool, NULL, cuda_roots_in(pool, path));
	/* With none, probing the path itself gives the reason. */
	return toolkits->count || cuda_probe(pool, path, &cuda, err);
}
