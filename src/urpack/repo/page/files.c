#include "urpack/repo/page/files.h"

#include <string.h>

#include "lib/base/path.h"

/* Writes `text` as text between two pieces of markup. With no text, it writes nothing. */
static void add_text(struct buffer *out, const char *before, const char *text, const char *after)
{
	if (!text || !*text)
		return;
	buffer_format(out, "%s", before);
	escape_html(out, text);
	buffer_format(out, "%s", after);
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
static const struct entry *adapter_of(const struct indexes *indexes, const json_t *adapters,
				      const struct entry *entry)
{
	char *name = entry->brings ? text_format(indexes->pool, "%s ", entry->brings)
				   : text_copy(indexes->pool, path_name(entry->path));

	for (size_t end = strlen(name); !entry->backend && end-- > 0;) {
		if (!strchr("-_ ", name[end]))
			continue;
		name[end] = '\0';
		if (json_get_text(adapters, name))
			return listing_find(indexes->listing, json_get_text(adapters, name));
	}
	return entry;
}

/* Maps each file's path to the ids of the routes that lead to it, with a space after each. */
static json_t *routes_by_file(const struct indexes *indexes, struct routes routes)
{
	json_t *ids = json_keep(indexes->pool, json_object());

	FOR_EACH(route, routes) {
		struct entries files = route->channel ? route->channel->entries : route->adapters;

		FOR_EACH(file, files) {
			const char *others = json_get_text(ids, file->path) ?: "";

			json_object_set_new(ids, file->path,
					    json_string(text_format(indexes->pool, "%s%s ", others,
								    route->id)));
		}
	}
	return ids;
}

/* The ids of the systems whose libraries are too old for the file. */
static const char *too_old_for(struct pool *pool, struct clients clients, const struct entry *file)
{
	struct clients old = clients_with(pool, clients, file, SYSTEM_FIT_TOO_OLD);
	struct names ids = { 0 };

	FOR_EACH(client, old)
		names_add(pool, &ids, (*client)->id);
	return names_join(pool, ids, " ");
}

const char *files_table(const struct indexes *indexes, struct routes routes)
{
	struct pool *pool = indexes->pool;
	struct entries served = indexes->served;
	json_t *adapters = json_keep(pool, json_object());
	const json_t *route_ids = routes_by_file(indexes, routes);
	struct buffer out = { .pool = pool };

	FOR_EACH(entry, served)
		if (entry->backend && entry->name && entry->kind != ENTRY_WHEEL)
			json_object_set_new(adapters, entry->name, json_string(entry->path));
	for (size_t i = served.count; i-- > 0;) {
		const struct entry *entry = &served.items[i];
		const struct entry *adapter = adapter_of(indexes, adapters, entry);

		buffer_format(&out, "<tr");
		add_text(&out, " data-backend=\"", adapter->backend, "\"");
		add_text(&out, " data-release=\"", entry->brings ? NULL : adapter->oneapi, "\"");
		add_text(&out, " data-routes=\"", json_get_text(route_ids, entry->path), "\"");
		add_text(&out, " data-too-old=\"", too_old_for(pool, routes.clients, entry), "\"");
		add_text(&out, "><td><a href=\"", indexes_link(pool, entry), "\" download>");
		add_text(&out, "", path_name(entry->path), "</a>\n");
		add_text(&out, "<code>", entry->sha256, "</code></td>");
		add_text(&out, "<td>", size_text(pool, entry->size), "</td></tr>\n");
	}
	return buffer_text(&out);
}
