#include "node/doctor/survey/survey.h"

#include <stdlib.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "lib/oneapi/layout.h"

/* To the linker and the loader, an empty variable is an unset one. */
static const char *variable(const char *root, const char *name)
{
	const char *value = root ? NULL : getenv(name);

	return value && *value ? value : NULL;
}

static struct names machine_preloads(struct pool *pool, const char *root)
{
	struct names lines = names_split(pool, sysroot_text(pool, root, PRELOAD_FILE) ?: "", "\n");
	struct names libraries = { 0 };

	FOR_EACH(line, lines)
		names_extend(
			pool, &libraries,
			names_split(pool, text_capture(pool, *line, "^([^#]*)") ?: "", ": \t"));
	return libraries;
}

struct environment environment_read(struct pool *pool, const char *root, const char *library_path)
{
	const char *path = library_path ?: variable(root, "LD_LIBRARY_PATH");
	struct elf_facts self = { 0 };
	struct error unknown;

	if (root || !elf_read(pool, "/proc/self/exe", &self, &unknown))
		self.machine = arch_named("x86_64")->elf_machine;
	return (struct environment){
		.linker = { root, names_split(pool, path ?: "", ":;"), linker_cache(pool, root),
			    self.machine },
		.preloads = names_split(pool, variable(root, "LD_PRELOAD") ?: "", ": "),
		.machine_preloads = machine_preloads(pool, root),
		.search_path = variable(root, "UR_ADAPTERS_SEARCH_PATH"),
		.force_load = variable(root, "UR_ADAPTERS_FORCE_LOAD"),
	};
}

struct environment environment_without_runtime(struct pool *pool, const struct environment *ours,
					       const char *adapter)
{
	struct environment theirs = *ours;
	const char *root = ours->linker.root;

	theirs.linker.library_path = (struct names){ 0 };
	FOR_EACH(directory, ours->linker.library_path) {
		if (layout_libsycl(pool, root, *directory) ||
		    sysroot_is_file(root, path_join(pool, *directory, LOADER_NAME)))
			continue;
		if (adapter && sysroot_is_file(root, path_join(pool, *directory, adapter)))
			continue;
		names_add(pool, &theirs.linker.library_path, *directory);
	}
	if (adapter)
		theirs.search_path = theirs.force_load = NULL;
	return theirs;
}

struct sycl_setting environment_sycl_setting(struct pool *pool, const char *root,
					     const char *libsycl, const char *name)
{
	const char *value = root ? NULL : getenv(name);

	if (value || !libsycl)
		return (struct sycl_setting){ value, NULL };

	const char *file = variable(root, "SYCL_CONFIG_FILE_NAME")
				   ?: path_join(pool, path_parent(pool, libsycl), "sycl.conf");
	const char *text = text_format(pool, "\n%s", sysroot_text(pool, root, file) ?: "");

	return (struct sycl_setting){
		text_capture(pool, text, text_format(pool, "\n%s=([^\r\n#]*[^\r\n# ])", name)), file
	};
}
