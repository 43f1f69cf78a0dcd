#include "lib/backend/hip/toolkit.h"

#include <stdlib.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"

/* The directories of the libraries below a root. */
static const char *const layouts[] = {
	"amdgcn/bitcode/", /* AMD's packages */
	"lib/llvm/lib/clang/*/lib/amdgcn/bitcode/", /* the same, where that link is missing */
	"lib/llvm/amdgcn/bitcode/", /* AMD's archives and wheels */
	"lib/amdgcn/bitcode/", /* conda-forge */
	"lib/*-linux-gnu/amdgcn/bitcode/", /* Debian 12 */
	"lib/llvm-*/lib/clang/*/amdgcn/bitcode/", /* Debian 13 and Ubuntu */
	"lib64/rocm/llvm/lib/clang/*/amdgcn/bitcode/", /* Fedora 42 */
	"lib64/rocm/llvm/lib/clang/*/lib/amdgcn/bitcode/", /* later Fedora */
	"", /* the directory itself */
};

static const char *read_version(struct pool *pool, const char *system_root, const char *root)
{
	const char *text = sysroot_text(pool, system_root, path_join(pool, root, ".info/version"));
	struct names records =
		sysroot_glob(pool, system_root, root, "conda-meta/rocm-device-libs-*.json");

	if (!text && records.count)
		text = path_name(records.items[0]);
	return text ? text_capture(pool, text, "([0-9]+\\.[0-9]+)") : NULL;
}

static const char *find_libraries(struct pool *pool, const char *system_root, const char *root)
{
	for (size_t i = 0; i < COUNT(layouts); i++) {
		struct names found = sysroot_glob(pool, system_root, root,
						  text_format(pool, "%socml.bc", layouts[i]));

		FOR_EACH(path, found)
			if (sysroot_is_file(system_root, *path))
				return path_parent(pool, *path);
	}
	return NULL;
}

static void add_toolkit(struct pool *pool, const char *system_root, const char *path,
			struct toolkits *toolkits)
{
	const char *root = path && *path ? sysroot_real(pool, system_root, path) : NULL;
	const char *directory = root ? find_libraries(pool, system_root, root) : NULL;

	if (!directory)
		return;
	FOR_EACH(known, *toolkits)
		if (text_equal(known->root, root))
			return;

	const char *version = read_version(pool, system_root, root);
	struct names files = sysroot_glob(pool, system_root, directory, "*.bc");
	struct rocm_parts *parts = pool_alloc(pool, sizeof(*parts));

	parts->directory = directory;
	FOR_EACH(file, files)
		names_add(pool, &parts->libraries, path_name(*file));
	LIST_ADD(pool, *toolkits,
		 {
			 .root = root,
			 .version = version,
			 .title = version ? text_format(pool, "ROCm %s", version) : "ROCm",
			 .lacks = names_has(parts->libraries, "ockl.bc") ? NULL : "ockl.bc",
			 .parts = parts,
		 });
}

static void add_from_environment(struct pool *pool, struct toolkits *toolkits)
{
	static const char *const variables[] = { "HIP_DEVICE_LIB_PATH", "ROCM_PATH", "ROCM_HOME",
						 "HIP_PATH", "CONDA_PREFIX" };
	const char *hipcc = path_program(pool, "hipcc");
	const char *real = hipcc ? path_real(pool, hipcc) : NULL;

	for (size_t i = 0; i < COUNT(variables); i++)
		add_toolkit(pool, NULL, getenv(variables[i]), toolkits);
	if (real)
		add_toolkit(pool, NULL, path_parent(pool, path_parent(pool, real)), toolkits);
}

struct toolkits rocm_find_toolkits(struct pool *pool, const char *system_root)
{
	static const char *const places[] = { "opt/rocm", "opt/rocm-*", "usr" };
	struct toolkits toolkits = { 0 };

	if (!system_root)
		add_from_environment(pool, &toolkits);
	for (size_t i = 0; i < COUNT(places); i++) {
		struct names found = sysroot_glob(pool, system_root, "/", places[i]);

		FOR_EACH(root, found)
			add_toolkit(pool, system_root, *root, &toolkits);
	}
	return toolkits;
}

bool rocm_read_toolkits(struct pool *pool, const char *path, struct toolkits *toolkits,
			struct error *err)
{
	add_toolkit(pool, NULL, path, toolkits);
	return toolkits->count ||
	       fail(err, "name a ROCm, such as /opt/rocm, or the directory that has ocml.bc",
		    "no ROCm device libraries in %s", path);
}
