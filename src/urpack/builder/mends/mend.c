#include "urpack/builder/mends/mend.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/text.h"
#include "urpack/archive/deb822.h"

#define MEND_FIELDS "Summary Corrects Backends Order Needs Formerly If Cured"
#define STEP_FIELDS "Backends If Unless Functions Calls Edit Find Places Replace Include"

struct mend_paragraph {
	struct pool *pool;
	const char *mend;
	struct deb822_fields fields;
};

static void require(bool holds, const char *mend, const char *rule, const char *subject)
{
	if (holds)
		return;
	fprintf(stderr, "urpack: src/adapter/mends/%s/mend.conf: %s %s\n", mend, rule, subject);
	abort();
}

static struct mend_paragraph parse(struct pool *pool, const char *mend, const char *text,
				   const char *known)
{
	struct mend_paragraph paragraph = { .pool = pool, .mend = mend };
	struct error err = { 0 };

	require(deb822_parse(pool, text, &paragraph.fields, &err), mend, "cannot read", text);
	FOR_EACH(field, paragraph.fields)
		require(names_has(names_split(pool, known, " "), field->name), mend,
			"unknown field", field->name);
	return paragraph;
}

static struct names words(struct mend_paragraph paragraph, const char *field)
{
	return names_split(paragraph.pool, deb822_raw_value(paragraph.fields, field) ?: "",
			   " \t\n");
}

/* On one line, or NULL. */
static const char *value(struct mend_paragraph paragraph, const char *field)
{
	if (!deb822_raw_value(paragraph.fields, field))
		return NULL;
	return names_join(paragraph.pool, words(paragraph, field), " ");
}

static unsigned number(struct mend_paragraph paragraph, const char *field)
{
	const char *digits = value(paragraph, field) ?: "";

	require(text_matches(digits, "^[0-9]{1,6}$"), paragraph.mend, "needs a number in", field);
	return (unsigned)strtoul(digits, NULL, 10);
}

static struct mend_test test(struct mend_paragraph paragraph, const char *field)
{
	const char *text = value(paragraph, field);

	if (!text)
		return (struct mend_test){ 0 };

	size_t length = strcspn(text, " ");

	require(text[length], paragraph.mend, "needs a file and a pattern in", field);
	return (struct mend_test){ pool_copy(paragraph.pool, text, length), text + length + 1 };
}

static struct names own_files(struct mend_paragraph paragraph, const char *field)
{
	struct names files = words(paragraph, field);

	FOR_EACH(file, files) {
		if (!text_starts(*file, "adapter/"))
			*file = text_format(paragraph.pool, "adapter/mends/%s/%s", paragraph.mend,
					    *file);
		asset_text(text_format(paragraph.pool, "src/%s", *file));
	}
	return files;
}

static const char *own_file(struct mend_paragraph paragraph, const char *field)
{
	struct names files = own_files(paragraph, field);

	require(files.count <= 1, paragraph.mend, "takes only one file in", field);
	return files.count ? files.items[0] : NULL;
}

static struct mend_step read_step(struct mend_paragraph paragraph)
{
	struct mend_step step = {
		.backends = words(paragraph, "Backends"),
		.only_if = test(paragraph, "If"),
		.unless = test(paragraph, "Unless"),
		.functions = own_file(paragraph, "Functions"),
		.calls = words(paragraph, "Calls"),
		.file = value(paragraph, "Edit"),
		.find = value(paragraph, "Find"),
		.replace = value(paragraph, "Replace"),
		.includes = own_files(paragraph, "Include"),
	};

	require(step.file || !(step.find || step.includes.count), paragraph.mend,
		"a paragraph lacks", "Edit");
	require(step.find || !step.replace, paragraph.mend, "a paragraph lacks", "Find");
	if (step.find)
		step.places = number(paragraph, "Places");
	return step;
}

/* Without the comments. */
static struct names paragraphs_of(struct pool *pool, const char *text)
{
	struct buffer paragraph = { .pool = pool };
	struct names paragraphs = { 0 };
	char *rest = text_format(pool, "%s\n", text);

	while (rest) {
		const char *line = strsep(&rest, "\n");

		if (*line && *line != '#')
			buffer_format(&paragraph, "%s\n", line);
		if (!*line && paragraph.size) {
			names_add(pool, &paragraphs, buffer_text(&paragraph));
			paragraph = (struct buffer){ .pool = pool };
		}
	}
	return paragraphs;
}

static struct mend read_mend(struct pool *pool, const char *name, const char *text)
{
	struct names paragraphs = paragraphs_of(pool, text);
	struct mend_paragraph head =
		parse(pool, name, paragraphs.count ? paragraphs.items[0] : "", MEND_FIELDS);
	const char *corrects = value(head, "Corrects");
	struct mend mend = {
		.name = name,
		.summary = value(head, "Summary"),
		.speed_only = text_equal(corrects, "speed"),
		.backends = words(head, "Backends"),
		.needs = words(head, "Needs"),
		.former_names = words(head, "Formerly"),
		.only_if = test(head, "If"),
		.cured = test(head, "Cured"),
	};

	require(mend.summary, name, "lacks", "Summary");
	/* A mend that was withdrawn serves no backend, and stays so that its name is known. */
	if (!mend.backends.count)
		return mend;
	require(mend.speed_only || text_equal(corrects, "results"), name,
		"needs 'results' or 'speed' in", "Corrects");
	mend.order = number(head, "Order");
	for (size_t i = 1; i < paragraphs.count; i++)
		LIST_ADD(pool, mend.steps,
			 read_step(parse(pool, name, paragraphs.items[i], STEP_FIELDS)));
	return mend;
}

static int by_order(const void *left, const void *right)
{
	const struct mend *one = left, *other = right;

	return (int)one->order - (int)other->order ?: strcmp(one->name, other->name);
}

struct mends mends_built_in(struct pool *pool)
{
	struct mends mends = { 0 };
	struct names earlier = { 0 };

	for (const struct asset *asset = assets; asset->path; asset++)
		if (text_ends(asset->path, "/mend.conf"))
			LIST_ADD(pool, mends,
				 read_mend(pool, text_capture(pool, asset->path, "([^/]+)/[^/]+$"),
					   asset->content.data));
	if (mends.count)
		qsort(mends.items, mends.count, sizeof(*mends.items), by_order);
	FOR_EACH(mend, mends) {
		FOR_EACH(needed, mend->needs)
			require(names_has(earlier, *needed), mend->name,
				"no mend with a lower Order is named", *needed);
		names_add(pool, &earlier, mend->name);
	}
	return mends;
}

const char *mend_namespace(struct pool *pool, const struct mend *mend)
{
	return names_join(pool, names_split(pool, mend->name, "-"), "_");
}
