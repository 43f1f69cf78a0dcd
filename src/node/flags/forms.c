#include "node/flags/forms.h"

#include <string.h>
#include <strings.h>

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "node/flags/archs.h"

/* One quoted argument. */
static bool escape_cmake(struct buffer *out, const char *value)
{
	buffer_format(out, "\"");
	for (; *value; value++)
		buffer_format(out, "%s%c", strchr("\\\"$@", *value) ? "\\" : "", *value);
	buffer_format(out, "\"");
	return true;
}

static const struct form forms[] = {
	{ "shell", NULL, NULL, false },
	{ "cmake", "src/node/flags/toolchain.cmake", escape_cmake, false },
	{ "lua", "src/node/flags/compiler_module.lua", escape_lua, true },
	{ "tcl", "src/node/flags/compiler_module.tcl", escape_tcl, true },
};

bool form_find(const char *name, const struct form **form, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names known = { 0 };

	for (*form = forms; *form < forms + COUNT(forms); ++*form) {
		if (!name || strcasecmp((*form)->name, name) == 0)
			return true;
		names_add(&pool, &known, (*form)->name);
	}
	return fail_usage(err, names_advice(&pool, known, name), "--format cannot be '%s'", name);
}

/* "SYCL for sm_80, gfx90a, with CUDA 13.1 and ROCm 6.4" */
static const char *summarise(struct pool *pool, struct choices choices)
{
	struct names titles = { 0 };

	FOR_EACH(choice, choices)
		if (choice->aim.toolkit.title)
			names_add(pool, &titles, choice->aim.toolkit.title);
	return text_format(pool, "SYCL for %s%s%s", names_join(pool, archs_of(pool, choices), ", "),
			   titles.count ? ", with " : "", names_join(pool, titles, " and "));
}

bool form_fill(struct pool *pool, const struct form *form, struct choices choices,
	       const struct launcher *launcher, const char **text, struct error *err)
{
	if (!form->asset) {
		*text = text_format(pool, "%s\n",
				    names_join(pool, choices_flags(pool, choices), " "));
		return true;
	}

	const char *summary = summarise(pool, choices);
	const struct template_value values[] = {
		{ "SUMMARY", summary, NULL },
		{ "COMMENT", summary, escape_line },
		{ "LAUNCHER", launcher->program, NULL },
		{ "LAUNCHER_DIRECTORY", path_parent(pool, launcher->program), NULL },
		{ "CMAKE_DIRECTORY", launcher->cmake_directory, NULL },
		{ "LIBRARY_PATH", names_join(pool, launcher->library_path, ":"), NULL },
		{ 0 },
	};

	return template_fill(pool, asset_text(form->asset), form->escape, values, text, err);
}
