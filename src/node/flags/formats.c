/* Writes the flags in the format that was asked for: words, a toolchain file, a module, or JSON. */
#include "node/flags/flags.h"

#include <string.h>
#include <strings.h>

#include "lib/base/asset.h"
#include "lib/base/path.h"

/* One quoted argument. */
static bool escape_cmake(struct buffer *out, const char *value)
{
	buffer_format(out, "\"");
	for (; *value; value++)
		buffer_format(out, "%s%c", strchr("\\\"$@", *value) ? "\\" : "", *value);
	buffer_format(out, "\"");
	return true;
}

#define FAILED "The flags command that wrote this file failed. Run it again to see why."

static const struct flags_format formats[] = {
	{ "shell", NULL, NULL, false, "--oneapi-ur-flags-failed" },
	{ "cmake", "src/node/flags/toolchain.cmake", escape_cmake, false,
	  "message(FATAL_ERROR \"" FAILED "\")" },
	{ "lua", "src/node/flags/module.lua", escape_lua, true, "LmodError(\"" FAILED "\")" },
	{ "tcl", "src/node/flags/module.tcl", escape_tcl, true, "#%Module1.0\nerror {" FAILED "}" },
};

bool flags_find_format(const char *name, const struct flags_format **format, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names known = { 0 };

	for (*format = formats; *format < formats + COUNT(formats); ++*format) {
		if (!name || strcasecmp((*format)->name, name) == 0)
			return true;
		names_add(&pool, &known, (*format)->name);
	}
	return fail_usage(err, names_advice(&pool, known, name), "--format cannot be '%s'", name);
}

/* "SYCL for sm_80, gfx90a, with CUDA 13.1 and ROCm 6.4" */
static const char *summarise(struct pool *pool, struct choices choices)
{
	struct names titles = { 0 };

	FOR_EACH(choice, choices)
		if (choice->plan.toolkit.title)
			names_add(pool, &titles, choice->plan.toolkit.title);
	return text_format(pool, "SYCL for %s%s%s",
			   names_join(pool, choices_archs(pool, choices), ", "),
			   titles.count ? ", with " : "", names_join(pool, titles, " and "));
}

bool flags_text(struct pool *pool, const struct flags_format *format, const struct flags *flags,
		const char **text, struct error *err)
{
	const struct launcher *launcher = &flags->launcher;
	struct choices choices = flags->choices;

	if (!format->asset) {
		*text = text_format(pool, "%s\n",
				    names_join(pool, choices_flags(pool, choices), " "));
		return true;
	}

	const char *summary = summarise(pool, choices);
	struct names library_path = { 0 };
	struct toolkit shared = { .root = "" };

	names_extend(pool, &library_path, launcher->library_path);
	FOR_EACH(choice, choices) {
		const struct toolkit *toolkit = &choice->plan.toolkit;

		if (toolkit->home_variables.count)
			shared = *toolkit;
		if (toolkit->library_directory && !strpbrk(toolkit->library_directory, ":;"))
			names_add(pool, &library_path, toolkit->library_directory);
	}

	const struct template_value values[] = {
		{ "SUMMARY", summary, NULL },
		{ "COMMENT", summary, escape_line },
		{ "LAUNCHER", launcher->program, NULL },
		{ "LAUNCHER_DIRECTORY", path_parent(pool, launcher->program), NULL },
		{ "CMAKE_DIRECTORY", launcher->cmake_directory, NULL },
		{ "LIBRARY_PATH", names_join(pool, library_path, ":"), NULL },
		{ "CONFIG", launcher->config, NULL },
		{ "ADAPTER_DIRECTORY", flags->adapter_directory ?: "", NULL },
		{ "TOOLKIT_VARIABLES", names_join(pool, shared.home_variables, " "), NULL },
		{ "TOOLKIT", shared.root, NULL },
		{ "LINK_DIRECTORY", launcher->link_directory, NULL },
		{ "STUB_DIRECTORY", launcher->stub_directory ?: "", NULL },
		{ 0 },
	};

	return template_fill(pool, asset_text(format->asset), format->escape, values, text, err);
}

static json_t *toolkit_json(const struct toolkit *toolkit)
{
	if (!toolkit->root)
		return json_null();
	return json_pack("{so so}", "root", json_text(toolkit->root), "version",
			 json_text(toolkit->version));
}

static json_t *choice_json(const struct choice *choice)
{
	const struct target_plan *plan = &choice->plan;

	return json_pack("{ss so so so so so so}", "name", choice->backend->name, "archs",
			 json_names(choice->archs), "targets", json_names(plan->targets),
			 "just_in_time", json_names(plan->just_in_time), "toolkit",
			 toolkit_json(&plan->toolkit), "path", json_text(plan->path),
			 "wrapper_reason", json_text(plan->wrapper_reason));
}

json_t *flags_json(const struct flags *flags, const char *text)
{
	AUTO_POOL struct pool pool = { 0 };
	json_t *each = json_array();

	FOR_EACH(choice, flags->choices)
		json_array_append_new(each, choice_json(choice));
	return json_pack("{so so so so so}", "flags",
			 json_names(choices_flags(&pool, flags->choices)), "archs",
			 json_names(choices_archs(&pool, flags->choices)), "backends", each,
			 "launcher", json_text(flags->launcher.program), "text", json_text(text));
}
