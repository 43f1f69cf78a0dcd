#include "urpack/repo/page/tables.h"

#include <string.h>

#include "lib/base/path.h"

#define DASH "\xe2\x80\x93"

/* Writes `text` as text between two pieces of markup. With no text, it writes nothing. */
static void add_text(struct buffer *out, const char *before, const char *text, const char *after)
{
	if (!text || !*text)
		return;
	buffer_format(out, "%s", before);
	escape_html(out, text);
	buffer_format(out, "%s", after);
}

/* A phone shows the label in place of the column's heading. */
static void add_cell(struct buffer *out, const char *label, const char *text, const char *detail)
{
	add_text(out, "<td data-label=\"", label, "\">");
	add_text(out, "", (text && *text) || detail ? text : DASH, "");
	add_text(out, " <small>", detail, "</small>");
	buffer_format(out, "</td>");
}

/* What all routes together hold for one backend and release. */
struct coverage {
	struct names by_package; /* the distributions that it runs on */
	struct names by_file;
	struct names drivers;
	struct names machines; /* none: the site has no such adapter */
};

/* A NULL backend stands for any. */
static struct coverage coverage_of(const struct page *page, const char *version,
				   const char *backend)
{
	struct coverage coverage = { 0 };
	struct pool *pool = page->pool;

	FOR_EACH(route, page->routes) {
		FOR_EACH(adapter, route->adapters) {
			if (!text_equal(adapter->oneapi, version) ||
			    (backend && !text_equal(adapter->backend, backend)))
				continue;

			struct clients running =
				clients_with(pool, route->clients, adapter, SYSTEM_FIT_RUNS);

			FOR_EACH(client, running)
				names_add(pool,
					  route->manager ? &coverage.by_package : &coverage.by_file,
					  (*client)->name);
			if (adapter->driver)
				names_add_once(pool, &coverage.drivers, adapter->driver);
			names_add_once(pool, &coverage.machines, adapter->machine);
		}
	}
	return coverage;
}

static void add_adapter_row(const struct page *page, struct buffer *out, const char *version,
			    const struct backend *backend)
{
	struct coverage coverage = coverage_of(page, version, backend->name);
	struct names running = { 0 }, by_file = { 0 }, left_out = { 0 };
	struct pool *pool = page->pool;

	if (!coverage.machines.count)
		return;
	FOR_EACH(client, page->routes.clients) {
		const char *name = (*client)->name;

		if (names_has(coverage.by_package, name))
			names_add(pool, &running, name);
		else if (names_has(coverage.by_file, name))
			names_add(pool, &by_file, name);
		else if ((*client)->distribution)
			names_add(pool, &left_out, name);
	}

	const char *file_note = text_format(pool, "No rpm or deb, but another way: %s",
					    names_join(pool, by_file, ", "));

	add_text(out, "<tr><th scope=\"row\">", version, "</th>");
	add_cell(out, "Adapter", backend->title, names_join(pool, coverage.machines, ", "));
	add_cell(out, "Least driver", names_join(pool, coverage.drivers, " or "), NULL);
	add_cell(out, "Runs on", names_join(pool, running, ", "), by_file.count ? file_note : NULL);
	add_cell(out, "Left out", names_join(pool, left_out, ", "), NULL);
	buffer_format(out, "</tr>\n");
}

const char *table_of_adapters(const struct page *page)
{
	struct buffer out = { .pool = page->pool };

	FOR_EACH(version, page->releases) {
		const struct release *release = releases_find(page->manifest->releases, *version);

		FOR_EACH(backend, backends)
			add_adapter_row(page, &out, *version, *backend);
		if (coverage_of(page, *version, NULL).machines.count)
			continue;
		add_text(&out, "<tr class=\"none\"><th scope=\"row\">", *version, "</th>");
		buffer_format(&out, "<td colspan=\"4\">No adapter on this site");
		add_text(&out,
			 " <small>It cannot have one: ", release ? release->unavailable : NULL,
			 ".</small>");
		buffer_format(&out, "</td></tr>\n");
	}
	return buffer_text(&out);
}

const char *table_of_steps(struct pool *pool, const json_t *steps)
{
	struct buffer out = { .pool = pool };
	const json_t *step, *key;
	size_t index, key_index;

	json_array_foreach(steps, index, step) {
		add_text(&out, "<tr><th scope=\"row\">", json_get_text(step, "title"), "");
		add_text(&out, " <small>Does not run on ",
			 names_join(pool, json_get_names(pool, step, "too_old"), ", "), "</small>");
		buffer_format(&out, "</th><td>");
		add_text(&out, "<p class=\"notice\">", json_get_text(step, "warning"), "</p>");
		add_text(&out, "<small>", json_get_text(step, "lead"), "</small>");
		json_array_foreach(json_object_get(step, "keys"), key_index, key) {
			add_text(&out, "<small>", json_get_text(key, "role"), "</small> ");
			add_text(&out, "<code>", json_get_text(key, "fingerprint"), "</code> ");
			add_text(&out, "<small>", json_get_text(key, "user"), "</small> ");
			add_text(&out, "<small>", json_get_text(key, "subkey"), "</small>");
		}
		add_text(&out, "<pre><code>", json_get_text(step, "commands"), "</code></pre>");
		add_text(&out, "<small>", json_get_text(step, "note"), "</small>");
		buffer_format(&out, "</td></tr>\n");
	}
	return buffer_text(&out);
}

const char *table_of_routes(struct pool *pool, const json_t *routes)
{
	struct buffer out = { .pool = pool };
	const json_t *route;
	size_t index;

	json_array_foreach(routes, index, route) {
		add_text(&out, "<tbody id=\"", json_get_text(route, "id"), "\">\n");
		add_text(&out, "<tr><th scope=\"rowgroup\" colspan=\"2\"><h3>",
			 json_get_text(route, "title"), "</h3></th></tr>\n");
		buffer_format(&out, "%s</tbody>\n",
			      table_of_steps(pool, json_object_get(route, "steps")));
	}
	return buffer_text(&out);
}

static const char *size_text(struct pool *pool, size_t size)
{
	if (size < 1024)
		return text_format(pool, "%zu B", size);
	if (size < (size_t)1024 * 1024)
		return text_format(pool, "%.1f KiB", (double)size / 1024);
	return text_format(pool, "%.1f MiB", (double)size / 1024 / 1024);
}

/*
 * The adapter that a file belongs to, or else the file. Debug and source files are named after
 * their adapter's package, and a metapackage requires some. `adapters` maps those names to paths.
 */
static const struct entry *adapter_of(const struct page *page, const json_t *adapters,
				      const struct entry *entry)
{
	char *name = entry->brings ? text_format(page->pool, "%s ", entry->brings)
				   : text_copy(page->pool, path_name(entry->path));

	for (size_t end = strlen(name); !entry->backend && end-- > 0;) {
		if (!strchr("-_ ", name[end]))
			continue;
		name[end] = '\0';
		if (json_get_text(adapters, name))
			return listing_find(page->indexes->listing, json_get_text(adapters, name));
	}
	return entry;
}

const char *table_of_files(const struct page *page)
{
	struct entries served = page->indexes->served;
	json_t *adapters = json_keep(page->pool, json_object());
	struct buffer out = { .pool = page->pool };

	FOR_EACH(entry, served)
		if (entry->backend && entry->name && entry->kind != ENTRY_WHEEL)
			json_object_set_new(adapters, entry->name, json_string(entry->path));
	for (size_t i = served.count; i-- > 0;) {
		const struct entry *entry = &served.items[i];
		const struct entry *adapter = adapter_of(page, adapters, entry);

		buffer_format(&out, "<tr");
		add_text(&out, " data-backend=\"", adapter->backend, "\"");
		add_text(&out, " data-release=\"", entry->brings ? NULL : adapter->oneapi, "\"");
		add_text(&out, "><td><a href=\"", indexes_link(page->pool, entry), "\" download>");
		add_text(&out, "", path_name(entry->path), "</a>\n");
		add_text(&out, "<code>", entry->sha256, "</code></td>");
		add_text(&out, "<td>", size_text(page->pool, entry->size), "</td></tr>\n");
	}
	return buffer_text(&out);
}

const char *table_of_sources(const struct page *page)
{
	struct buffer out = { .pool = page->pool };

	FOR_EACH(version, page->releases) {
		const struct release *release = releases_find(page->manifest->releases, *version);

		if (!release || !coverage_of(page, *version, NULL).machines.count)
			continue;

		const char *source = release->tag;

		if (!source && release->commit)
			source = text_format(page->pool, "%.12s", release->commit);
		add_text(&out, "<tr><th scope=\"row\">", *version, "</th>");
		add_cell(&out, "intel/llvm", source, NULL);
		add_cell(&out, "UMF", release->umf_version, NULL);
		add_cell(&out, "Checked", release_status(release), release->note);
		buffer_format(&out, "</tr>\n");
	}
	return buffer_text(&out);
}
