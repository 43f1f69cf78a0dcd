#include "urpack/repo/page/page_tables.h"

#include <string.h>

#include "lib/base/path.h"
#include "urpack/repo/page/page_facts.h"

#define DASH "\xe2\x80\x93"

static const char *size_text(struct pool *pool, size_t size)
{
	if (size < 1024)
		return text_format(pool, "%zu B", size);
	if (size < (size_t)1024 * 1024)
		return text_format(pool, "%.1f KiB", (double)size / 1024);
	return text_format(pool, "%.1f MiB", (double)size / 1024 / 1024);
}

/* Debug and source files have no provenance, but are named after their adapter's package. */
static const struct entry *adapter_of(struct html *html, const json_t *adapters,
				      const struct entry *entry)
{
	char *name = text_copy(html->pool, path_name(entry->path));

	for (size_t end = strlen(name); !entry->backend && end-- > 0;) {
		if (name[end] != '-' && name[end] != '_')
			continue;
		name[end] = '\0';
		if (json_get_text(adapters, name))
			return listing_find(html->indexes->listing, json_get_text(adapters, name));
	}
	return entry;
}

static struct scope scope_of(struct html *html, const json_t *adapters, const struct entry *entry)
{
	struct names brought = names_split(html->pool, entry->brings ? entry->brings : "", " ");
	const char *path = brought.count ? json_get_text(adapters, brought.items[0]) : NULL;

	if (path)
		return (struct scope){
			.backend = listing_find(html->indexes->listing, path)->backend
		};
	entry = adapter_of(html, adapters, entry);
	return (struct scope){ .backend = entry->backend, .release = entry->oneapi };
}

const char *page_file_rows(struct html *html)
{
	struct entries served = html->indexes->served;
	json_t *adapters = json_keep(html->pool, json_object());
	struct buffer rows = { .pool = html->pool };

	FOR_EACH(entry, served)
		if (entry->backend && entry->name)
			json_object_set_new(adapters, entry->name, json_string(entry->path));
	for (size_t i = served.count; i-- > 0;) {
		const struct entry *entry = &served.items[i];
		struct scope scope = scope_of(html, adapters, entry);

		HTML_ADD(html, &rows, "file.html", MARKUP("SCOPE", html_scope(html, scope)),
			 TEXT("PATH", entry->path), TEXT("FILE", path_name(entry->path)),
			 TEXT("SIZE", size_text(html->pool, entry->size)),
			 TEXT("SHA256", entry->sha256));
	}
	return buffer_text(&rows);
}

static const char *or_dash(const char *text)
{
	return text && *text ? text : DASH;
}

/* What all routes together hold for one backend and release. */
struct coverage {
	struct names by_package; /* the distributions that it runs on */
	struct names by_file;
	struct names drivers;
	struct names machines;
};

static void add_coverage(struct pool *pool, const struct route *route, const struct entry *adapter,
			 struct coverage *coverage)
{
	struct clients running = clients_with(pool, route->clients, adapter, PROSPECT_RUNS);

	FOR_EACH(client, running)
		names_add(pool, route->manager ? &coverage->by_package : &coverage->by_file,
			  (*client)->name);
	if (adapter->driver)
		names_add_once(pool, &coverage->drivers, adapter->driver);
	names_add_once(pool, &coverage->machines, adapter->machine);
}

static void add_adapter_row(struct html *html, struct buffer *rows, struct routes routes,
			    const char *version, const char *backend)
{
	struct names running = { 0 }, by_file = { 0 }, left_out = { 0 };
	const char *title = facts_backend(html, backend)->title;
	struct coverage coverage = { 0 };
	struct pool *pool = html->pool;

	FOR_EACH(route, routes)
		FOR_EACH(adapter, route->adapters)
			if (text_equal(adapter->oneapi, version) &&
			    text_equal(adapter->backend, backend))
				add_coverage(pool, route, adapter, &coverage);
	if (!coverage.machines.count) {
		HTML_ADD(html, rows, "no-adapter.html", TEXT("RELEASE", version),
			 TEXT("KIND", text_format(pool, "%s adapter", title)));
		return;
	}
	FOR_EACH(client, routes.clients) {
		const char *name = (*client)->name;

		if (names_has(coverage.by_package, name))
			names_add(pool, &running, name);
		else if (names_has(coverage.by_file, name))
			names_add(pool, &by_file, name);
		else if ((*client)->distribution)
			names_add(pool, &left_out, name);
	}

	const char *file_note =
		text_format(pool, "By installer or tar alone: %s", names_join(pool, by_file, ", "));

	HTML_ADD(html, rows, "adapter.html", TEXT("BY_FILE", by_file.count ? file_note : ""),
		 TEXT("RELEASE", version), TEXT("BACKEND", title),
		 TEXT("MACHINES", names_join(pool, coverage.machines, ", ")),
		 TEXT("DRIVER", or_dash(names_join(pool, coverage.drivers, " or "))),
		 TEXT("RUNNING", names_join(pool, running, ", ")),
		 TEXT("LEFT_OUT", or_dash(names_join(pool, left_out, ", "))));
}

static bool is_offered(struct routes routes, const char *version)
{
	FOR_EACH(route, routes)
		FOR_EACH(adapter, route->adapters)
			if (text_equal(adapter->oneapi, version))
				return true;
	return false;
}

const char *page_adapter_rows(struct html *html, struct routes routes)
{
	struct names versions = facts_releases(html, routes),
		     offered = facts_backends(html, routes);
	struct buffer rows = { .pool = html->pool };

	FOR_EACH(version, versions) {
		if (!is_offered(routes, *version)) {
			HTML_ADD(html, &rows, "no-adapter.html", TEXT("RELEASE", *version),
				 TEXT("KIND", "adapter"));
			continue;
		}
		FOR_EACH(backend, offered)
			add_adapter_row(html, &rows, routes, *version, *backend);
	}
	return buffer_text(&rows);
}

const char *page_source_rows(struct html *html, struct routes routes)
{
	struct buffer rows = { .pool = html->pool };

	for (size_t i = html->manifest->releases.count; i-- > 0;) {
		const struct release *release = &html->manifest->releases.items[i];
		const char *source = release->tag;

		if (!is_offered(routes, release->version))
			continue;
		if (!source && release->commit)
			source = text_format(html->pool, "%.12s", release->commit);
		HTML_ADD(html, &rows, "source.html", TEXT("RELEASE", release->version),
			 TEXT("SOURCE", or_dash(source)),
			 TEXT("UMF", or_dash(release->umf_version)),
			 TEXT("STATUS", release_status(release)),
			 TEXT("NOTE", release->note ? release->note : ""));
	}
	return buffer_text(&rows);
}
