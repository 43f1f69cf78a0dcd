/*
 * The guard renames the source's table functions to urpack_source_TABLE, and calls those. Here they
 * are renamed once more, and the mends' unit defines the names that the guard calls.
 */
#include "urpack/builder/mends/mending_unit.h"

#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/builder/mends/cpp_search.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* What stands between the prefix and the suffix, in each identifier that has both. */
static struct names words_after(struct pool *pool, const char *text, const char *prefix,
				const char *suffix)
{
	struct names words = { 0 };

	while ((text = strstr(text, prefix))) {
		text += strlen(prefix);

		const char *word = pool_copy(pool, text, strspn(text, WORD));

		if (text_ends(word, suffix))
			names_add_once(pool, &words,
				       pool_copy(pool, word, strlen(word) - strlen(suffix)));
	}
	return words;
}

struct mend_api mending_unit_read_api(struct pool *pool, const char *source_tree)
{
	const char *include = path_join(pool, source_tree, "unified-runtime/include");
	const char *path = path_find(pool, include, "ur_ddi.h", "*/ur_ddi.h", NULL);
	const char *header = path ? file_text(pool, path) : NULL;

	if (!header || !strstr(header, "urGetEnqueueProcAddrTable"))
		return (struct mend_api){ 0 };

	const char *directory = path_parent(pool, path);
	const char *functions = file_text(pool, path_join(pool, directory, "ur_api.h"));

	return (struct mend_api){
		.directory = text_equal(directory, include)
				     ? ""
				     : text_format(pool, "%s/", path_name(directory)),
		.functions = functions ? cpp_blank(pool, functions, false) : NULL,
		.tables = words_after(pool, header, "urGet", "ProcAddrTable"),
	};
}

static const char *api_text(struct pool *pool, struct mend_api api, struct mend_files files,
			    struct mends mends)
{
	struct buffer text = { .pool = pool };
	struct names asked = { 0 };

	buffer_format(&text, "#pragma once\n#include <%sur_api.h>\n#include <%sur_ddi.h>\n",
		      api.directory, api.directory);
	FOR_EACH(table, api.tables)
		buffer_format(&text, "#define URPACK_TABLE_%s\n", *table);
	FOR_EACH(mend, mends)
		buffer_format(&text, "#define URPACK_MEND_%s\n", mend_namespace(pool, mend));
	FOR_EACH(file, files)
		names_extend(pool, &asked, words_after(pool, file->text, "UR_HAS(", ""));
	asked = names_sorted(pool, asked);
	FOR_EACH(name, asked)
		buffer_format(&text, "#define UR_HAS_%s %d\n", *name,
			      text_matches(api.functions, text_format(pool, "\\<%s\\>", *name)));
	return buffer_text(&text);
}

/* Included ahead of every C++ file of the adapter. */
static const char *redirects_text(struct pool *pool, struct mend_api api, struct mends mends)
{
	struct buffer text = { .pool = pool };
	struct names calls = { 0 };

	FOR_EACH(mend, mends)
		FOR_EACH(step, mend->steps)
			FOR_EACH(call, step->calls)
				names_add_once(pool, &calls, *call);
	buffer_format(&text, "#pragma once\n#include \"adapter/shared/driver.hpp\"\n");
	FOR_EACH(call, calls)
		buffer_format(&text, "inline auto *urpack_call_%s = &%s;\n", *call, *call);
	buffer_format(&text, "#ifndef URPACK_MENDS_UNIT\n");
	FOR_EACH(call, calls)
		buffer_format(&text, "#undef %s\n#define %s urpack_call_%s\n", *call, *call, *call);
	FOR_EACH(table, api.tables)
		buffer_format(&text, "#define urpack_source_%s urpack_unmended_%s\n", *table,
			      *table);
	buffer_format(&text, "#endif\n");
	return buffer_text(&text);
}

static const char *unit_text(struct pool *pool, struct mend_api api, struct mends mends)
{
	struct buffer installs = { .pool = pool }, includes = { .pool = pool };

	FOR_EACH(mend, mends) {
		size_t before = includes.size;

		FOR_EACH(step, mend->steps)
			if (step->functions)
				buffer_format(&includes, "#include \"%s\"\n", step->functions);
		if (includes.size > before)
			buffer_format(&installs, " EACH(%s)", mend_namespace(pool, mend));
	}
	return text_format(pool,
			   "#define URPACK_TABLES(EACH) EACH(%s)\n#define URPACK_MENDS(EACH)%s\n"
			   "%s#include \"adapter/shared/tables.hpp\"\n",
			   names_join(pool, api.tables, ") EACH("), buffer_text(&installs),
			   buffer_text(&includes));
}

struct mend_files mending_unit_files(struct pool *pool, struct mend_api api, struct mends mends)
{
	struct mend_files files = { 0 };

	for (const struct asset *asset = assets; asset->path; asset++)
		if (text_starts(asset->path, "src/adapter/") &&
		    text_matches(asset->path, "\\.([ch]pp|cmake)$"))
			LIST_ADD(pool, files,
				 { path_join(pool, "urpack", asset->path + strlen("src/")),
				   asset->content.data });

	/* Mends that only edit can do without it. */
	if (!api.functions)
		return files;

	const char *answers = api_text(pool, api, files, mends);

	LIST_ADD(pool, files, { "urpack/urpack-api.hpp", answers });
	LIST_ADD(pool, files, { "urpack/urpack-redirects.hpp", redirects_text(pool, api, mends) });
	LIST_ADD(pool, files, { "urpack/urpack-mends.cpp", unit_text(pool, api, mends) });
	return files;
}
