#include "node/flags/flags.h"
#include "node/cli/commands.h"

static const struct option_spec options[] = {
	{ "arch", "LIST", "such as sm_80,gfx90a,spir64; default: the GPUs of this machine", true },
	{ "format", "shell|cmake|lua|tcl", "the flags, a toolchain file, or a modulefile", false },
	{ "prefix", "DIR",
	  "a shared place for the files that it names; default: ~/.local/share/urpack", false },
	{ "cuda", "DIR", "default: the first toolkit that serves the GPUs and the driver", false },
	{ "rocm", "DIR", "default: the first ROCm with device libraries for the GPUs", false },
	{ "oneapi-root", "DIR", "the oneAPI whose compiler is meant; default: icpx on PATH",
	  false },
	{ "adapter", "DIR", "for a module: the installer's --prefix, if the adapter has its own",
	  false },
	{ 0 },
};

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	struct flags_request request = {
		.arch_lists = arguments_all(pool, args, "arch"),
		.oneapi_root = arguments_value(args, "oneapi-root"),
		.adapter = arguments_value(args, "adapter"),
		.prefix = arguments_value(args, "prefix"),
	};
	struct flags flags;
	const char *text;

	(void)status;
	FOR_EACH(backend, backends) {
		const struct backend_compiler *compiler = compiler_of(*backend);
		const char *option = compiler ? compiler->toolkit_option : NULL;

		if (option && arguments_has(args, option))
			LIST_ADD(pool, request.toolkits,
				 { *backend, arguments_value(args, option) });
	}
	if (!flags_find_format(arguments_value(args, "format"), &request.format, err) ||
	    !flags_make(pool, &request, &flags, err) ||
	    !flags_text(pool, request.format, &flags, &text, err))
		return false;
	if (arguments_has(args, "json"))
		json_print(flags_json(&flags, text));
	else
		fputs(text, stdout);
	return true;
}

/* With nothing on stdout, `icpx $(oneapi-ur flags)` would go on and build for no GPU. */
static void print_failure(const struct arguments *args)
{
	const struct flags_format *format;
	struct error unknown;

	if (!arguments_has(args, "json") && !isatty(STDOUT_FILENO) &&
	    flags_find_format(arguments_value(args, "format"), &format, &unknown))
		puts(format->failure);
}

const struct command flags_command = {
	.name = "flags",
	.summary =
		"Print the icpx flags, a CMake toolchain file or a module for NVIDIA and AMD GPUs",
	.options = { options },
	.run = run,
	.on_failure = print_failure,
};
