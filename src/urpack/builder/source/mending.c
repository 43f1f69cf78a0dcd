#include "urpack/builder/source/mending.h"

#include <regex.h>
#include <stdlib.h>

#include "lib/base/asset.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define FOR_EACH_MEND(row, backend)                                                                \
	for (const struct mend *const *row = (backend)->builder->mends; (row) && *(row); (row)++)

enum {
	GROUPS = 10
};

bool mending_check_names(struct pool *pool, struct names off, struct error *err)
{
	struct names known = { 0 };

	FOR_EACH(backend, backends)
		FOR_EACH_MEND(mend, *backend)
	names_add_once(pool, &known, (*mend)->name);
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
	struct names wanted = { 0 };

	FOR_EACH_MEND(mend, backend)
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

static bool lacks_fault(const struct mend *mend, const char *text)
{
	if (!text)
		return false;
	if (mend->feature && !text_matches(text, mend->feature))
		return true;
	return mend->cured && text_matches(text, mend->cured);
}

struct mending mending_choose(struct pool *pool, const struct backend *backend, struct names off,
			      const char *source_tree)
{
	struct mending mending = { .backend = backend };

	FOR_EACH_MEND(row, backend)
	{
		const struct mend *mend = *row;
		AUTO_POOL struct pool scratch = { 0 };
		bool recognised = true, needed = true;

		for (const struct mend_edit *edit = mend->edits; edit->file; edit++) {
			const char *text = file_text(
				&scratch, adapter_file(&scratch, source_tree, backend, edit->file));

			if (edit == mend->edits)
				needed = !lacks_fault(mend, text);
			recognised = recognised && edited(&scratch, edit, text);
		}
		if (is_off(mend, off))
			names_add(pool, &mending.off, mend->name);
		else if (needed && recognised)
			LIST_ADD(pool, mending.chosen, mend);
		else if (needed)
			names_add(pool, &mending.unrecognised, mend->name);
	}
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

bool mending_apply(struct pool *pool, const struct mending *mending, const char *copy,
		   struct error *err)
{
	FOR_EACH(mend, mending->chosen)
		if (!apply_one(pool, mending->backend, *mend, copy, err))
			return false;
	return true;
}

void mending_record(struct pool *pool, const struct mending *mending, struct artifact *artifact)
{
	FOR_EACH(mend, mending->chosen)
		LIST_ADD(pool, artifact->mends, { (*mend)->name, (*mend)->summary });
	artifact->mends_off = mending->off;
}
