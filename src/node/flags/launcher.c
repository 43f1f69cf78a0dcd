#include "node/flags/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "node/flags/icpx.h"
#include "node/flags/store.h"

#define CMAKE_PACKAGE "lib/cmake/IntelSYCL"
#define CONFIG "share/fsycl-means-icpx-with-gpu-flags.cfg" /* another clang may show this name */
#define NOTICES "notices.h"
#define STUBS "stubs"

/* Intel's other names for the compiler. Each gets a launcher too. */
static const char *const other_drivers[] = { "bin/icx", "bin/dpcpp" };

/*
 * What users, CMake and projects look for beside the compiler. The whole of lib is not linked,
 * since a directory with a loader in it would be taken for a oneAPI runtime.
 */
static const char *const neighbours[] = {
	"include",	"lib/libsycl.so", "lib/libOpenCL.so", CMAKE_PACKAGE, "lib/cmake/IntelDPCPP",
	"bin/compiler", "bin/sycl-ls",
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
		const struct backend_compiler *compiler = compiler_of(choice->backend);
		const char *flag = choice_path_flag(pool, choice);

		if (flag)
			names_add(pool, &lines,
				  text_format(pool, "serve %s %s '%s' '%s' %s", compiler->triple,
					      compiler->target_prefix,
					      names_join(pool, choice->aim.targets, " "),
					      names_join(pool, choice->archs, " "),
					      shell_word(pool, flag)));
	}
	return names_join(pool, lines, "\n");
}

/* ccache tells compilers apart by name, size and time, and all launchers may share the other two.
 */
static const char *with_own_size(struct pool *pool, const char *script)
{
	int padding = (int)(strtoull(text_checksum(pool, script), NULL, 16) % 16381);

	return text_format(pool, "%s# Spaces follow, so that ccache sees a size of our own.%*s\n",
			   script, padding, "");
}

static bool add_script(struct pool *pool, struct wrapper *wrapper, const struct oneapi *oneapi,
		       const char *compiler, struct choices choices, struct error *err)
{
	bool has_host_part = path_is_file(
		path_join(pool, oneapi->library_directory, "libsycl-devicelib-host.a"));
	const struct template_value values[] = {
		{ "COMPILER", compiler, NULL },
		{ "TARGET_FLAGS", names_join(pool, choices_target_flags(pool, choices), " "),
		  NULL },
		{ "RUNTIME_LIBRARIES", has_host_part ? "-lsycl\n-lsycl-devicelib-host" : "-lsycl",
		  NULL },
		{ "SERVE_EACH", serve_lines(pool, choices), escape_nothing },
		{ 0 },
	};
	const char *script;

	if (!template_fill(pool, asset_text("src/node/flags/launcher.sh"), escape_shell, values,
			   &script, err))
		return false;
	LIST_ADD(
		pool, wrapper->files,
		{ path_join(pool, "bin", path_name(compiler)), NULL, with_own_size(pool, script) });
	return true;
}

/* A condition for the preprocessor. icpx defines a macro for each target that has a short name. */
static const char *has_site_targets(struct pool *pool, struct choices choices)
{
	struct buffer condition = { .pool = pool };

	buffer_format(&condition, "1");
	FOR_EACH(choice, choices) {
		const struct backend_compiler *compiler = compiler_of(choice->backend);

		FOR_EACH(target, choice->aim.targets)
			if (compiler->has_short_name && compiler->has_short_name(*target))
				buffer_format(&condition, " && defined(__SYCL_TARGET_%s%s__)",
					      text_upper(pool, compiler->target_prefix),
					      text_upper(pool, *target));
	}
	return buffer_text(&condition);
}

/* The flags are plain words and architectures are checked, so neither file needs any quoting. */
static bool add_config(struct pool *pool, struct wrapper *wrapper, struct choices choices,
		       struct error *err)
{
	const struct template_value values[] = {
		{ "HAS_SITE_TARGETS", has_site_targets(pool, choices), NULL },
		{ "TARGET_FLAGS", names_join(pool, choices_target_flags(pool, choices), " "),
		  NULL },
		{ 0 },
	};
	const char *config =
		text_format(pool, "%s\n-Xclang -include -Xclang <CFGDIR>/" NOTICES "\n",
			    names_join(pool, choices_flags(pool, choices), "\n"));
	const char *notices;

	if (!template_fill(pool, asset_text("src/node/flags/notices.inc"), escape_line, values,
			   &notices, err))
		return false;
	LIST_ADD(pool, wrapper->files, { CONFIG, NULL, config });
	LIST_ADD(pool, wrapper->files, { "share/" NOTICES, NULL, notices });
	return true;
}

/* The toolkit's own stubs directory would also offer stubs of cuBLAS and the like. */
static bool add_stubs(struct pool *pool, struct wrapper *wrapper, struct choices choices)
{
	bool any = false;

	FOR_EACH(choice, choices) {
		const char *stub = choice->aim.toolkit.driver_stub;

		if (stub)
			LIST_ADD(pool, wrapper->files,
				 { path_join(pool, STUBS, path_name(stub)), stub, NULL });
		any |= stub != NULL;
	}
	return any;
}

bool launcher_make(struct pool *pool, const struct oneapi *oneapi, struct choices choices,
		   const char *oneapi_ur, const char *parent, struct launcher *launcher,
		   struct error *err)
{
	const char *compiler = icpx_of(pool, NULL, oneapi), *directory;
	struct wrapper wrapper = { .name = path_name(compiler) };
	bool has_stubs = add_stubs(pool, &wrapper, choices);

	if (!add_script(pool, &wrapper, oneapi, compiler, choices, err) ||
	    !add_config(pool, &wrapper, choices, err))
		return false;
	for (size_t i = 0; i < COUNT(other_drivers); i++) {
		const char *driver = path_join(pool, oneapi->prefix, other_drivers[i]);

		if (path_is_file(driver) &&
		    !add_script(pool, &wrapper, oneapi, driver, choices, err))
			return false;
	}
	LIST_ADD(pool, wrapper.files, { ICPX_LAUNCHED_LINK, compiler, NULL });
	if (oneapi_ur)
		LIST_ADD(pool, wrapper.files, { "bin/oneapi-ur", oneapi_ur, NULL });
	for (size_t i = 0; i < COUNT(neighbours); i++)
		add_neighbour(pool, &wrapper, oneapi->prefix, neighbours[i]);
	if (!store_put(pool, &wrapper, parent, &directory, err))
		return false;
	*launcher = (struct launcher){
		.program = text_format(pool, "%s/bin/%s", directory, wrapper.name),
		.compiler = compiler,
		.config = path_join(pool, directory, CONFIG),
		.cmake_directory = path_join(pool, directory, CMAKE_PACKAGE),
		.stub_directory = has_stubs ? path_join(pool, directory, STUBS) : NULL,
		.library_path = oneapi_library_path(pool, NULL, oneapi),
	};
	return true;
}
