#include "node/flags/launcher.h"

#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "node/flags/icpx.h"
#include "node/flags/store.h"

#define CMAKE_PACKAGE "lib/cmake/IntelSYCL"

/*
 * What CMake and projects look for beside the compiler. The whole of lib is not linked, since a
 * directory with a loader in it would be taken for a oneAPI runtime.
 */
static const char *const neighbours[] = {
	"include",     "lib/libsycl.so",       "lib/libOpenCL.so",
	CMAKE_PACKAGE, "lib/cmake/IntelDPCPP", "bin/compiler",
};

static void add_neighbour(struct pool *pool, struct wrapper *wrapper, const char *prefix,
			  const char *name)
{
	const char *original = path_join(pool, prefix, name);

	if (access(original, F_OK) < 0)
		return;
	/*
	 * Given a link, ld would seek the library's own libraries beside the link. A linker script
	 * leads it to the real place, but has no way to spell a quotation mark.
	 */
	if (text_ends(name, ".so") && !strchr(original, '"'))
		LIST_ADD(pool, wrapper->files,
			 { name, NULL, text_format(pool, "INPUT(\"%s\")\n", original) });
	else
		LIST_ADD(pool, wrapper->files, { name, original, NULL });
}

static const char *serve_lines(struct pool *pool, struct choices choices)
{
	struct names lines = { 0 };

	FOR_EACH(choice, choices) {
		const struct backend_compiler *compiler = choice->backend->compiler;
		const char *flag = choice_path_flag(pool, choice);

		if (flag)
			names_add(pool, &lines,
				  text_format(pool, "serve %s %s %s %s", compiler->triple,
					      shell_word(pool, compiler->target_prefix),
					      choice->aim.targets.items[0],
					      shell_word(pool, flag)));
	}
	return names_join(pool, lines, "\n");
}

bool launcher_make(struct pool *pool, const struct oneapi *oneapi, struct choices choices,
		   const char *parent, struct launcher *launcher, struct error *err)
{
	const char *compiler = icpx_of(pool, NULL, oneapi);
	const char *name = path_join(pool, "bin", path_name(compiler));
	const struct template_value values[] = {
		{ "COMPILER", compiler, NULL },
		{ "TARGETS", choices_targets(pool, choices), NULL },
		{ "SERVE_EACH", serve_lines(pool, choices), escape_nothing },
		{ 0 },
	};
	struct wrapper wrapper = { .name = path_name(compiler) };
	const char *script, *directory;

	if (!template_fill(pool, asset_text("src/node/flags/launcher.sh"), escape_shell, values,
			   &script, err))
		return false;
	LIST_ADD(pool, wrapper.files, { name, NULL, script });
	LIST_ADD(pool, wrapper.files, { ICPX_LAUNCHED_LINK, compiler, NULL });
	for (size_t i = 0; i < COUNT(neighbours); i++)
		add_neighbour(pool, &wrapper, oneapi->prefix, neighbours[i]);
	if (!store_put(pool, &wrapper, parent, &directory, err))
		return false;
	*launcher = (struct launcher){
		.program = path_join(pool, directory, name),
		.compiler = compiler,
		.cmake_directory = path_join(pool, directory, CMAKE_PACKAGE),
		.library_path = oneapi_library_path(pool, NULL, oneapi),
	};
	return true;
}
