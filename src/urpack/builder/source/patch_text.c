#include "urpack/builder/source/patch_text.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/builder/source/source_tree.h"

/* What git or `diff -r` writes for one file. A diff with no "diff" lines is a single section. */
struct patch_section {
	const char *text;
	const char *path; /* without its first directory; NULL for a commit message */
};

struct patch_sections LIST_OF(struct patch_section);

static const char *path_of(struct pool *pool, const char *text)
{
	const char *lines = text_format(pool, "\n%s", text);
	const char *path = text_capture(pool, lines, "\n\\+\\+\\+ [^/\n]+/([^\t\n]+)");

	/* A file that is deleted or only renamed has no such line. */
	if (!path)
		path = text_capture(pool, lines, "\n--- [^/\n]+/([^\t\n]+)");
	return path ? path : text_capture(pool, text, "^diff --git [^/\n]+/([^ \n]+)");
}

static struct patch_sections split(struct pool *pool, const char *text)
{
	struct patch_sections sections = { 0 };

	while (*text) {
		const char *next = strstr(text, "\ndiff -");
		size_t size = next ? (size_t)(next + 1 - text) : strlen(text);
		const char *one = pool_copy(pool, text, size);

		LIST_ADD(pool, sections, { one, path_of(pool, one) });
		text += size;
	}
	return sections;
}

bool patch_text_read(struct pool *pool, struct bytes content, struct patch_text *text,
		     struct error *err)
{
	struct patch_sections sections = split(pool, content.data);
	struct buffer kept = { .pool = pool };
	const char *prefix = "unified-runtime/";

	if (strlen(content.data) != content.size)
		return fail(err, "give it as plain text, not compressed", "it is not text");
	FOR_EACH(section, sections)
		if (section->path && text_matches(section->path, "^(unified-runtime|xpti)/"))
			prefix = "";
	*text = (struct patch_text){ .directory = prefix };
	FOR_EACH(section, sections) {
		if (!section->path)
			continue;
		if (source_tree_keeps(text_format(pool, "%s%s", prefix, section->path)))
			buffer_format(&kept, "%s", section->text);
		else
			names_add(pool, &text->left_out, section->path);
	}
	text->kept = buffer_text(&kept);
	if (kept.size)
		return true;
	return fail(err, "make it with 'git diff' in intel/llvm or in its unified-runtime",
		    "it changes no file that is built");
}
