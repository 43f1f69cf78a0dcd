/* The index that pip and uv read: simple/ lists the projects, and each project's page its wheels.
 */
#include "lib/base/path.h"
#include "urpack/repo/index/indexes.h"

static void add_link(struct buffer *links, const char *address, const char *python,
		     const char *text)
{
	buffer_format(links, "<a href=\"");
	escape_html(links, address);
	if (python) {
		buffer_format(links, "\" data-requires-python=\"");
		escape_html(links, python);
	}
	buffer_format(links, "\">");
	escape_html(links, text);
	buffer_format(links, "</a><br>\n");
}

static bool add_page(struct indexes *indexes, const char *directory, const struct buffer *links,
		     struct error *err)
{
	const char *path = path_join(indexes->pool, directory, "index.html");
	const struct template_value values[] = {
		{ "MARK", indexes_mark(indexes->pool, path), NULL },
		{ "TITLE", path_name(directory), NULL },
		{ "LINKS", buffer_text(links), escape_nothing },
		{ 0 },
	};

	return indexes_add_filled(indexes, path, "simple.html", escape_html, values, err);
}

/* The links are relative, so a copy of the site at another address serves its own files. */
static bool add_project(struct indexes *indexes, const char *project, struct error *err)
{
	struct pool *pool = indexes->pool;
	struct buffer links = { .pool = pool };

	FOR_EACH(entry, indexes->served)
		if (entry->kind == ENTRY_WHEEL && text_equal(entry->name, project))
			add_link(&links,
				 text_format(pool, "../../%s#sha256=%s", indexes_link(pool, entry),
					     entry->sha256),
				 entry->python, path_name(entry->path));
	return add_page(indexes, path_join(pool, "simple", project), &links, err);
}

bool simple_add(struct indexes *indexes, struct error *err)
{
	struct pool *pool = indexes->pool;
	struct buffer links = { .pool = pool };
	struct names projects = { 0 };

	if (!listing_has_kind(indexes->listing, ENTRY_WHEEL))
		return true;
	FOR_EACH(entry, indexes->served)
		if (entry->kind == ENTRY_WHEEL)
			names_add_once(pool, &projects, entry->name);
	FOR_EACH(project, projects) {
		if (!add_project(indexes, *project, err))
			return false;
		add_link(&links, text_format(pool, "%s/", *project), NULL, *project);
	}
	return add_page(indexes, "simple", &links, err);
}
