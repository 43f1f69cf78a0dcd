/* index.html. Its script builds the form, the answer and the steps from the data made here. */
#include <stdlib.h>

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "urpack/model/release_status.h"
#include "urpack/repo/page/files.h"

struct page {
	struct pool *pool;
	const struct indexes *indexes;
	const struct manifest *manifest;
	struct routes routes;
	struct names releases; /* newest first */
};

static int newest_first(const void *one, const void *other)
{
	return version_compare(*(const char *const *)other, *(const char *const *)one);
}

/* Those that the manifest knows or some route offers. */
static struct names list_releases(struct pool *pool, const struct manifest *manifest,
				  struct routes routes)
{
	struct names versions = { 0 };

	FOR_EACH(release, manifest->releases)
		names_add(pool, &versions, release->version);
	FOR_EACH(route, routes)
		FOR_EACH(adapter, route->adapters)
			names_add_once(pool, &versions, adapter->oneapi);
	if (versions.count)
		qsort(versions.items, versions.count, sizeof(*versions.items), newest_first);
	return versions;
}

/* With the manifest's pin of it, and how far that was checked. */
static json_t *describe_release(const struct page *page, const char *version)
{
	const struct release *release = releases_find(page->manifest->releases, version);

	if (!release)
		return json_pack("{ss ss}", "value", version, "label", version);

	const char *source = release->tag;

	if (!source && release->commit)
		source = text_format(page->pool, "%.12s", release->commit);
	return json_pack("{ss ss so so so ss so}", "value", version, "label", version,
			 "unavailable", json_text(release->unavailable), "source",
			 json_text(source), "umf", json_text(release->umf_version), "checked",
			 release_status(release), "note", json_text(release->note));
}

/* Every backend and release is a choice, so that a reader can be told that the site lacks it. */
static json_t *describe_choices(const struct page *page)
{
	json_t *backend_list = json_array(), *systems = json_array(), *releases = json_array();

	FOR_EACH(each, backends) {
		const struct backend *backend = *each;
		const char *label =
			text_format(page->pool, "%s (%s)", backend->devices, backend->title);
		bool comes_with_oneapi = text_equal(backend->name, "opencl");

		json_array_append_new(backend_list,
				      json_pack("{ss ss ss ss sb}", "value", backend->name, "label",
						comes_with_oneapi ? backend->devices : label,
						"title", backend->title, "vendor", backend->vendor,
						"comes_with_oneapi", comes_with_oneapi));
	}
	FOR_EACH(each, page->routes.clients) {
		const struct client *client = *each;

		json_array_append_new(
			systems,
			json_pack("{ss ss sb ss}", "value", client->id, "label", client->name,
				  "is_known", client->distribution != NULL, "family",
				  client->manager ? client->manager->family : "Others"));
	}
	FOR_EACH(version, page->releases)
		json_array_append_new(releases, describe_release(page, *version));
	return json_pack("{so so so}", "backend", backend_list, "system", systems, "release",
			 releases);
}

/* The systems that have the route's package manager, whichever channel they are led to. */
static json_t *system_names(const struct page *page, const struct route *route,
			    const struct entry *adapter, enum system_fit fit)
{
	struct clients clients = clients_with(page->pool, page->routes.clients, adapter, fit);
	json_t *names = json_array();

	FOR_EACH(client, clients)
		if (!route->manager || (*client)->manager == route->manager)
			json_array_append_new(names, json_string((*client)->name));
	return names;
}

static json_t *describe_build(const struct page *page, const struct route *route,
			      const struct entry *adapter)
{
	json_t *build = json_pack("{ss* ss ss* ss* ss*}", "driver", adapter->driver, "machine",
				  adapter->machine, "glibc", adapter->glibc, "glibcxx",
				  adapter->glibcxx, "version", adapter->version);

	json_object_set_new(build, "for",
			    json_pack("{s[s] so s[s] s[s]}", "backend", adapter->backend, "system",
				      clients_ids(route->clients), "release", adapter->oneapi,
				      "method", route->method));
	json_object_set_new(build, "runs_on", system_names(page, route, adapter, SYSTEM_FIT_RUNS));
	json_object_set_new(build, "too_old",
			    system_names(page, route, adapter, SYSTEM_FIT_TOO_OLD));
	return build;
}

static json_t *describe_builds(const struct page *page)
{
	json_t *builds = json_array();

	FOR_EACH(route, page->routes)
		FOR_EACH(adapter, route->adapters)
			json_array_append_new(builds, describe_build(page, route, adapter));
	return builds;
}

/* The built-in manifest's maintainer has an address that is reserved as invalid. */
static const char *publisher(const struct package_settings *package)
{
	return text_ends(package->maintainer, ".invalid>") ? "the publisher of this site"
							   : package->maintainer;
}

/* urpack has no address of its own, so a reader gets it from the site or from its publisher. */
static const char *where_urpack_is(const struct page *page)
{
	struct entries served = page->indexes->served;

	for (size_t i = served.count; i-- > 0;)
		if (text_matches(served.items[i].path, "/urpack-[0-9][^/]*\\.tar\\.[a-z]+$"))
			return text_format(page->pool,
					   "download <a href=\"%s\" download>its source</a>",
					   indexes_link(page->pool, &served.items[i]));
	return "ask the publisher for its source";
}

/* JSON inside a script element, which "</script" or "<!--" in a string would end or derail. */
static bool escape_script_data(struct buffer *out, const char *json)
{
	for (; *json; json++)
		if (*json == '<')
			buffer_format(out, "\\u003c");
		else
			buffer_add(out, json, 1);
	return true;
}

static const char *page_file(struct pool *pool, const char *name)
{
	return asset_text(path_join(pool, "src/urpack/repo/page", name));
}

bool page_add(struct indexes *indexes, const struct manifest *manifest, struct error *err)
{
	struct pool *pool = indexes->pool;
	struct routes routes = routes_of(pool, indexes);
	const struct page page = { pool, indexes, manifest, routes,
				   list_releases(pool, manifest, routes) };
	json_t *data = json_keep(pool, json_pack("{so so}", "choices", describe_choices(&page),
						 "builds", describe_builds(&page)));

	if (!steps_describe(indexes, manifest, routes, data, err))
		return false;

	char *json = json_dumps(data, JSON_COMPACT);

	if (!json)
		abort();
	pool_defer(pool, free, json);

	const struct template_value values[] = {
		{ "NAME", indexes->listing->name, NULL },
		{ "VENDOR", manifest->package.vendor, NULL },
		{ "PUBLISHER", publisher(&manifest->package), NULL },
		{ "TRUST", indexes->signer ? "signed" : "unsigned", NULL },
		{ "GET_URPACK", where_urpack_is(&page), escape_nothing },
		{ "FILES", files_table(indexes, routes), escape_nothing },
		{ "DATA", json, escape_script_data },
		{ "STYLE", page_file(pool, "page.css"), escape_nothing },
		{ "SCRIPT", page_file(pool, "page.js"), escape_nothing },
		{ 0 },
	};
	const char *text;

	if (!template_fill(pool, page_file(pool, "page.html"), escape_html, values, &text, err))
		return false;
	indexes_add(indexes, "index.html", text_bytes(text));
	return true;
}
