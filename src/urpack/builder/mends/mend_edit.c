#include "urpack/builder/mends/mend_edit.h"

#include <ctype.h>

#include "lib/base/text.h"
#include "urpack/builder/mends/cpp_search.h"

static size_t count_lines(const char *text, size_t size)
{
	size_t lines = 0;

	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	return lines;
}

static void add_group(struct buffer *out, const char *text, regmatch_t group)
{
	buffer_add(out, text + group.rm_so, (size_t)(group.rm_eo - group.rm_so));
}

static void add_replacement(struct buffer *out, const struct mend_step *step, const char *text,
			    const struct cpp_place *place)
{
	regmatch_t whole = place->groups[0];
	size_t start = out->size;

	for (const char *at = step->replace ?: "\\0"; *at; at++)
		if (*at == '\\' && isdigit((unsigned char)at[1]))
			add_group(out, text, place->groups[*++at - '0']);
		else
			buffer_add(out, at, 1);
	for (size_t lines = count_lines(buffer_text(out) + start, out->size - start),
		    wanted = count_lines(text + whole.rm_so, (size_t)(whole.rm_eo - whole.rm_so));
	     lines < wanted; lines++)
		buffer_add(out, "\n", 1);
}

static bool edit_places(struct pool *pool, const struct mend_step *step, struct edited_file *file,
			struct error *err)
{
	struct cpp_places places = cpp_find(pool, file->text, step->find);
	struct buffer out = { .pool = pool };
	regoff_t done = 0;

	if (places.count != step->places)
		return fail(err, NULL, "%s has %zu places, not %u, that match %s", file->name,
			    places.count, step->places, step->find);
	FOR_EACH(place, places) {
		add_group(&out, file->text, (regmatch_t){ done, place->groups[0].rm_so });
		add_replacement(&out, step, file->text, place);
		done = place->groups[0].rm_eo;
	}
	file->text = text_format(pool, "%s%s", buffer_text(&out), file->text + done);
	return true;
}

bool mend_edit(struct pool *pool, const struct mend_step *step, struct edited_file *file,
	       struct error *err)
{
	struct names includes = { 0 };

	if (!file->text)
		return fail(err, NULL, "the source has no %s", file->name);
	if (step->find && !edit_places(pool, step, file, err))
		return false;
	/* A new list, since the caller may go back to a copy of the file as it was. */
	names_extend(pool, &includes, file->includes);
	FOR_EACH(include, step->includes)
		names_add_once(pool, &includes, *include);
	file->includes = includes;
	return true;
}

const char *mend_edit_result(struct pool *pool, const struct edited_file *file)
{
	struct buffer out = { .pool = pool };

	FOR_EACH(include, file->includes)
		buffer_format(&out, "#include \"%s\"\n", *include);
	buffer_format(&out, "#line 1\n%s", file->text);
	return buffer_text(&out);
}
