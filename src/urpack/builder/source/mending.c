#include "urpack/builder/source/mending.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define UNRECOGNISED "unrecognised"

enum {
	GROUPS = 10
};

static struct mend_list mends_of(struct pool *pool, const struct backend *backend)
{
	struct mend_list all = { 0 };

	for (const struct mend *const *mend = builder_of(backend)->mends; mend && *mend; mend++)
		LIST_ADD(pool, all, *mend);
	return all;
}

bool mending_check_names(struct pool *pool, struct names off, struct error *err)
{
	struct names known = { 0 };

	FOR_EACH(backend, backends) {
		struct mend_list mends = mends_of(pool, *backend);

		FOR_EACH(mend, mends)
			names_add_once(pool, &known, (*mend)->name);
	}
	names_add(pool, &known, MENDING_ALL);
	FOR_EACH(name, off)
		if (!names_has(known, *name))
			return fail(err, names_advice(pool, known, *name), "unknown mend '%s'",
				    *name);
	return true;
}

static bool is_off(const struct mend *mend, struct names off)
{
	return names_has(off, mend->name) || names_has(off, MENDING_ALL);
}

struct names mending_wanted(struct pool *pool, const struct backend *backend, struct names off)
{
	struct mend_list mends = mends_of(pool, backend);
	struct names wanted = { 0 };

	FOR_EACH(mend, mends)
		if (!is_off(*mend, off))
			names_add(pool, &wanted, (*mend)->name);
	return wanted;
}

static void add_replacement(struct buffer *out, const char *replacement, const char *text,
			    const regmatch_t groups[GROUPS])
{
	for (const char *at = replacement; *at; at++) {
		if (*at != '\\') {
			buffer_add(out, at, 1);
			continue;
		}

		regmatch_t group = groups[*++at - '0'];

		buffer_add(out, text + group.rm_so, (size_t)(group.rm_eo - group.rm_so));
	}
}

/* NULL when the place is not recognised. */
static const char *edited(struct pool *pool, const struct mend_edit *edit, const char *text)
{
	struct buffer out = { .pool = pool };
	regmatch_t groups[GROUPS];
	size_t places = 0;
	regex_t place;

	if (regcomp(&place, edit->place, REG_EXTENDED) != 0)
		abort(); /* a fault in our own table */
	for (; text && regexec(&place, text, GROUPS, groups, 0) == 0; places++) {
		buffer_add(&out, text, (size_t)groups[0].rm_so);
		add_replacement(&out, edit->text, text, groups);
		text += groups[0].rm_eo;
	}
	regfree(&place);
	if (places == 0 || (places > 1 && !edit->every))
		return NULL;
	buffer_format(&out, "%s", text);
	return buffer_text(&out);
}

static const char *adapter_file(struct pool *pool, const char *tree, const struct backend *backend,
				const char *name)
{
	return text_format(pool, "%s/unified-runtime/source/adapters/%s/%s", tree, backend->name,
			   name);
}

/* A source, as far as choosing mends needs it. */
struct mend_target {
	const struct backend *backend;
	const char *tree;
	struct mend_api api;
	const char *code; /* all C++ files of the adapter, joined */
};

static const char *read_code(struct pool *pool, const char *directory)
{
	struct buffer code = { .pool = pool };
	struct names files = { 0 };
	struct error ignored = { 0 }; /* CMake reports a source that lacks the adapter */

	if (directory_list(pool, directory, &files, &ignored))
		FOR_EACH(name, files)
			if (text_ends(*name, ".cpp") || text_ends(*name, ".hpp"))
				buffer_format(&code, "%s\n",
					      file_text(pool, path_join(pool, directory, *name))
						      ?: "");
	return buffer_text(&code);
}

static const char *read_file(struct pool *pool, const struct mend_target *target, const char *name)
{
	return file_text(pool, adapter_file(pool, target->tree, target->backend, name));
}

/* NULL when the mend is to be applied. */
static const char *reason_to_drop(const struct mend *mend, const struct mend_target *target)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *file = mend->file ?: mend->edits[0].file;
	const char *text = file ? read_file(&pool, target, file) : NULL;

	if (mend->api && target->api.functions && !text_matches(target->api.functions, mend->api))
		return "not applicable";
	if (text && mend->feature && !text_matches(text, mend->feature))
		return "not applicable";
	if (text && mend->cured && text_matches(text, mend->cured))
		return "cured";
	if (mend->functions && !target->api.functions)
		return UNRECOGNISED;
	for (const char *const *call = mend->calls; *call; call++)
		if (!strstr(target->code, *call))
			return UNRECOGNISED;
	for (const struct mend_edit *edit = mend->edits; edit->file; edit++)
		if (!edited(&pool, edit, read_file(&pool, target, edit->file)))
			return UNRECOGNISED;
	return NULL;
}

struct mending mending_choose(struct pool *pool, const struct backend *backend, struct names off,
			      const char *source_tree)
{
	struct mend_target target = {
		.backend = backend,
		.tree = source_tree,
		.api = mending_unit_read_api(pool, source_tree),
		.code = read_code(pool, adapter_file(pool, source_tree, backend, ".")),
	};
	struct mend_list mends = mends_of(pool, backend);
	struct mending mending = { .backend = backend };

	FOR_EACH(mend, mends) {
		const char *name = (*mend)->name;

		if (is_off(*mend, off)) {
			names_add(pool, &mending.off, name);
			continue;
		}

		const char *reason = reason_to_drop(*mend, &target);

		if (reason)
			LIST_ADD(pool, mending.dropped, { name, reason });
		else
			LIST_ADD(pool, mending.chosen, *mend);
		if (text_equal(reason, UNRECOGNISED))
			names_add(pool, &mending.unrecognised, name);
	}
	mending.files = mending_unit_files(pool, backend->name, target.api, mending.chosen);
	return mending;
}

static const char *code_of(struct pool *pool, const struct mend *mend)
{
	struct buffer code = { .pool = pool };

	buffer_format(&code, "#pragma once\n");
	for (const char *const *path = mend->code; *path; path++)
		buffer_format(&code, "%s", asset_text(*path));
	return buffer_text(&code);
}

struct names mending_fingerprint(struct pool *pool, const struct mending *mending)
{
	struct names parts = { 0 };

	FOR_EACH(mend, mending->chosen) {
		names_add_all(pool, &parts, (*mend)->name, code_of(pool, *mend), NULL);
		for (const struct mend_edit *edit = (*mend)->edits; edit->file; edit++)
			names_add_all(pool, &parts, edit->file, edit->place, edit->text, NULL);
	}
	FOR_EACH(file, mending->files)
		names_add_all(pool, &parts, file->name, file->text, NULL);
	return parts;
}

static bool apply_one(struct pool *pool, const struct backend *backend, const struct mend *mend,
		      const char *copy, struct error *err)
{
	const char *header = text_format(pool, "urpack-%s.hpp", mend->name);

	if (mend->code[0] && !file_write(adapter_file(pool, copy, backend, header), 0644,
					 text_bytes(code_of(pool, mend)), err))
		return false;
	for (const struct mend_edit *edit = mend->edits; edit->file; edit++) {
		const char *path = adapter_file(pool, copy, backend, edit->file);
		const char *text = edited(pool, edit, file_text(pool, path));

		if (!text)
			return fail(err, text_format(pool, "add --no-mend %s", mend->name),
				    "the mend %s lost its place in %s", mend->name, edit->file);
		/* The adapter's error messages give line numbers, so those stay upstream's. */
		if (mend->code[0])
			text = text_format(pool, "#include \"%s\"\n#line 1\n%s", header, text);
		if (!file_write(path, 0644, text_bytes(text), err))
			return false;
	}
	return true;
}

static bool add_functions(struct pool *pool, const struct mending *mending, const char *copy,
			  struct error *err)
{
	const char *directory = adapter_file(pool, copy, mending->backend, "urpack");
	const char *path = adapter_file(pool, copy, mending->backend, "CMakeLists.txt");
	const char *rules = text_format(pool, "%s\ninclude(urpack/adapter/mends/mends.cmake)\n",
					file_text(pool, path) ?: "");

	FOR_EACH(file, mending->files)
		if (!file_write(path_join(pool, directory, file->name), 0644,
				text_bytes(file->text), err))
			return false;
	return file_write(path, 0644, text_bytes(rules), err);
}

bool mending_apply(struct pool *pool, const struct mending *mending, const char *copy,
		   struct error *err)
{
	FOR_EACH(mend, mending->chosen)
		if (!apply_one(pool, mending->backend, *mend, copy, err))
			return false;
	return !mending->files.count || add_functions(pool, mending, copy, err);
}

void mending_record(struct pool *pool, const struct mending *mending, struct artifact *artifact)
{
	FOR_EACH(mend, mending->chosen)
		LIST_ADD(pool, artifact->mends, { (*mend)->name, (*mend)->summary });
	artifact->mends_off = mending->off;
	artifact->mends_dropped = mending->dropped;
}
