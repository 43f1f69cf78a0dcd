#include "node/flags/launcher.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "lib/model/node_program.h"
#include "node/flags/icpx.h"
#include "node/flags/store.h"
#include "node/launcher/settings.h"

#define CMAKE_PACKAGE "lib/cmake/IntelSYCL"
#define CONFIG "share/fsycl-means-icpx-with-gpu-flags.cfg" /* another clang may show this name */
/* GCC searches DIR/../lib first for each DIR of LIBRARY_PATH, and must not come to our own lib. */
#define FOR_OTHER_LINKERS "link/lib"
#define STUBS "link/stubs"
#define HOST_LIBRARY "libsycl-devicelib-host.a"
#define NOTICES "notices.h"

/* Only urpack has these: oneapi-ur, then its library. */
extern const struct asset node_binaries[] __attribute__((weak));

static bool read_node_program(struct pool *pool, struct node_program *node, struct error *err)
{
	if (node_binaries) {
		*node = (struct node_program){ node_binaries[0].content, node_binaries[1].content };
		return true;
	}

	void *library = dlopen(NODE_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
	const struct link_map *loaded;

	if (!library || dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0)
		return fail(err, "reinstall " NODE_PROGRAM, "cannot find " NODE_LIBRARY);
	return file_map(pool, "/proc/self/exe", &node->program, err) &&
	       file_map(pool, loaded->l_name, &node->library, err);
}

static void add_text(struct pool *pool, struct wrapper *wrapper, const char *name, const char *text)
{
	LIST_ADD(pool, wrapper->files, { name, NULL, text_bytes(text) });
}

static void add_link(struct pool *pool, struct wrapper *wrapper, const char *name,
		     const char *target)
{
	LIST_ADD(pool, wrapper->files, { .name = name, .link = target });
}

/*
 * Projects look for headers, libraries and tools beside the compiler. The rest of bin is left out,
 * since in a conda prefix it would put all of conda's programs at the front of PATH.
 */
static void add_neighbours(struct pool *pool, struct wrapper *wrapper, const char *prefix)
{
	static const char *const patterns[] = { "include", "opt", "lib/*", "bin/compiler",
						"bin/sycl-ls" };

	for (size_t i = 0; i < COUNT(patterns); i++) {
		struct names found = path_glob(pool, prefix, patterns[i]);

		FOR_EACH(original, found) {
			const char *name = *original + strlen(path_join(pool, prefix, ""));

			/* With libsycl or its loader, the directory would be taken for a runtime.
			 */
			if (text_starts(name, "lib/libsycl.so.") ||
			    text_starts(name, "lib/libur_loader.so.") ||
			    text_equal(name, "lib/" NODE_PROGRAM))
				continue;
			/*
			 * Given a link, ld would seek the loader beside the link. A linker script
			 * leads it to the real place, but has no way to spell a quotation mark.
			 */
			if (text_equal(name, "lib/libsycl.so") && !strchr(*original, '"'))
				add_text(pool, wrapper, name,
					 text_format(pool, "INPUT(\"%s\")\n", *original));
			else
				add_link(pool, wrapper, name, *original);
		}
	}
}

/*
 * A linker script that makes -lsycl stand for all that icpx links its objects with. The system's
 * math library comes before Intel's, so that the rest of the program keeps its results.
 */
static void add_link_script(struct pool *pool, struct wrapper *wrapper, const struct oneapi *oneapi)
{
	static const char *const libraries[] = { "libsycl.so", HOST_LIBRARY, "libsvml.a",
						 "libirng.a",  "libimf.a",   "libirc.a" };
	struct buffer script = { .pool = pool };

	buffer_format(&script, "INPUT(AS_NEEDED(-lstdc++ -lm))\n");
	for (size_t i = 0; i < COUNT(libraries); i++) {
		const char *path = path_join(pool, oneapi->library_directory, libraries[i]);

		if (strchr(path, '"'))
			return;
		if (!path_is_file(path))
			continue;
		buffer_format(&script, "INPUT(\"%s\")\n", path);
		/* Each SYCL object names this one, and lld then looks for it. */
		if (text_equal(libraries[i], HOST_LIBRARY))
			add_link(pool, wrapper, FOR_OTHER_LINKERS "/" HOST_LIBRARY, path);
	}
	add_text(pool, wrapper, FOR_OTHER_LINKERS "/libsycl.so", buffer_text(&script));
}

static const char *settings_of(struct pool *pool, const struct oneapi *oneapi,
			       struct choices choices)
{
	struct settings settings = { .target_flags = choices_target_flags(pool, choices) };

	names_add(pool, &settings.runtime_libraries, "-lsycl");
	if (path_is_file(path_join(pool, oneapi->library_directory, HOST_LIBRARY)))
		names_add(pool, &settings.runtime_libraries, "-lsycl-devicelib-host");
	FOR_EACH(choice, choices)
		LIST_ADD(pool, settings.backends,
			 { choice->backend, choice->archs, choice->plan.targets,
			   choice_path_flag(pool, choice), choice->tuning_flag });
	return settings_text(pool, &settings);
}

/*
 * ccache tells compilers apart by name, size and time, and all launchers may share the other two.
 * So each gets a size of its own, by the checksum of what it does.
 */
static struct bytes with_own_size(struct pool *pool, struct bytes program, const char *purpose)
{
	size_t size = program.size + strtoull(text_checksum(pool, purpose), NULL, 16) % 16381;

	return (struct bytes){ memcpy(pool_alloc(pool, size), program.data, program.size), size };
}

/* Copies, so that the launcher works on whether oneapi-ur is upgraded, removed or absent. */
static bool add_programs(struct pool *pool, struct wrapper *wrapper, const char *compiler,
			 const char *settings, struct error *err)
{
	struct node_program node;

	if (!read_node_program(pool, &node, err))
		return false;

	const char *purpose = text_format(pool, "%s %s %s", compiler, settings,
					  bytes_checksum(pool, node.program));
	struct bytes program = with_own_size(pool, node.program, purpose);

	for (const char *const *name = settings_drivers; *name; name++) {
		bool is_meant = text_equal(*name, path_name(compiler));

		if (is_meant || (!text_equal(*name, "clang++") &&
				 path_is_file(path_join(pool, path_parent(pool, compiler), *name))))
			LIST_ADD(pool, wrapper->files,
				 { path_join(pool, "bin", *name), NULL, program });
	}
	LIST_ADD(pool, wrapper->files,
		 { "lib/" NODE_PROGRAM "/" NODE_LIBRARY, NULL, node.library });
	add_text(pool, wrapper, SETTINGS_FILE, settings);
	add_link(pool, wrapper, COMPILER_LINK, compiler);
	return true;
}

/* A condition for the preprocessor. icpx defines a macro for each target that has a short name. */
static const char *has_site_targets(struct pool *pool, struct choices choices)
{
	struct buffer condition = { .pool = pool };

	buffer_format(&condition, "1");
	FOR_EACH(choice, choices) {
		const struct backend_compiler *compiler = compiler_of(choice->backend);

		FOR_EACH(target, choice->plan.targets)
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
	struct names flags = choices_flags(pool, choices);
	struct buffer config = { .pool = pool };
	const char *notices;

	/* In such a file, clang takes even an absolute --config to be relative. */
	FOR_EACH(flag, flags)
		if (text_starts(*flag, "--config="))
			buffer_format(&config, "@%s\n", strchr(*flag, '=') + 1);
		else
			buffer_format(&config, "%s\n", *flag);
	buffer_format(&config, "-Xclang -include -Xclang <CFGDIR>/" NOTICES "\n");
	if (!template_fill(pool, asset_text("src/node/flags/notices.inc"), escape_line, values,
			   &notices, err))
		return false;
	add_text(pool, wrapper, CONFIG, buffer_text(&config));
	add_text(pool, wrapper, "share/" NOTICES, notices);
	return true;
}

/* The toolkit's own stubs directory would also offer stubs of cuBLAS and the like. */
static bool add_stubs(struct pool *pool, struct wrapper *wrapper, struct choices choices)
{
	bool any = false;

	FOR_EACH(choice, choices) {
		const char *stub = choice->plan.toolkit.driver_stub;

		if (stub)
			add_link(pool, wrapper, path_join(pool, STUBS, path_name(stub)), stub);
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

	if (!add_programs(pool, &wrapper, compiler, settings_of(pool, oneapi, choices), err) ||
	    !add_config(pool, &wrapper, choices, err))
		return false;
	if (oneapi_ur)
		add_link(pool, &wrapper, "bin/" NODE_PROGRAM, oneapi_ur);
	add_neighbours(pool, &wrapper, oneapi->prefix);
	add_link_script(pool, &wrapper, oneapi);
	if (!store_put(pool, &wrapper, parent, &directory, err))
		return false;
	*launcher = (struct launcher){
		.program = text_format(pool, "%s/bin/%s", directory, wrapper.name),
		.compiler = compiler,
		.config = path_join(pool, directory, CONFIG),
		.cmake_directory = path_join(pool, directory, CMAKE_PACKAGE),
		.link_directory = path_join(pool, directory, FOR_OTHER_LINKERS),
		.stub_directory = has_stubs ? path_join(pool, directory, STUBS) : NULL,
		.library_path = oneapi_library_path(pool, NULL, oneapi),
	};
	return true;
}
