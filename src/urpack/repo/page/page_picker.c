#include "urpack/repo/page/page_picker.h"

#include "urpack/repo/page/page_facts.h"

static const char *backend_choices(struct html *html, struct routes routes)
{
	struct names offered = facts_backends(html, routes);
	struct buffer out = { .pool = html->pool };

	FOR_EACH(name, offered) {
		const struct backend *backend = facts_backend(html, *name);

		HTML_ADD(html, &out, "choice.html", TEXT("GROUP", "backend"), TEXT("VALUE", *name),
			 TEXT("LABEL", text_format(html->pool, "%s (%s)", backend->devices,
						   backend->title)));
	}
	return buffer_text(&out);
}

static const char *release_choices(struct html *html, struct routes routes)
{
	struct names versions = facts_releases(html, routes);
	struct buffer out = { .pool = html->pool };

	FOR_EACH(version, versions)
		HTML_ADD(html, &out, "choice.html", TEXT("GROUP", "release"),
			 TEXT("VALUE", *version), TEXT("LABEL", *version));
	return buffer_text(&out);
}

static const char *system_choices(struct html *html, struct clients clients)
{
	struct buffer groups = { .pool = html->pool }, options = { .pool = html->pool };

	for (size_t i = 0; i < clients.count; i++) {
		const struct package_manager *manager = clients.items[i]->manager;

		HTML_ADD(html, &options, "option.html", TEXT("VALUE", clients.items[i]->id),
			 TEXT("LABEL", clients.items[i]->name));
		if (i + 1 < clients.count && clients.items[i + 1]->manager == manager)
			continue;
		HTML_ADD(html, &groups, "option-group.html",
			 TEXT("LABEL", manager ? manager->family : "Others"),
			 MARKUP("OPTIONS", buffer_text(&options)));
		options = (struct buffer){ .pool = html->pool };
	}
	return buffer_text(&groups);
}

static void add_answer(struct html *html, struct buffer *out, const struct route *route,
		       const struct entry *adapter)
{
	static const struct {
		enum prospect prospect;
		const char *file;
	} headlines[] = { { PROSPECT_RUNS, "answer-runs.html" },
			  { PROSPECT_UNKNOWN, "answer-unknown.html" },
			  { PROSPECT_TOO_OLD, "answer-too-old.html" } };
	struct buffer lines = { .pool = html->pool };
	struct scope scope = { route->method, NULL, adapter->backend, adapter->oneapi };

	for (size_t i = 0; i < COUNT(headlines); i++) {
		struct clients clients =
			clients_with(html->pool, route->clients, adapter, headlines[i].prospect);

		scope.system = clients_ids(html->pool, clients);
		if (clients.count)
			HTML_ADD(html, &lines, headlines[i].file,
				 MARKUP("SCOPE", html_scope(html, scope)),
				 TEXT("BACKEND", facts_backend(html, adapter->backend)->title),
				 TEXT("RELEASE", adapter->oneapi));
	}
	scope.system = clients_ids(html->pool, route->clients);
	HTML_ADD(html, out, "answer.html", MARKUP("SCOPE", html_scope(html, scope)),
		 MARKUP("HEADLINES", buffer_text(&lines)),
		 MARKUP("FACTS", facts_of_adapter(html, route, adapter)));
}

const char *page_picker(struct html *html, struct routes routes)
{
	struct buffer answers = { .pool = html->pool };

	FOR_EACH(route, routes)
		FOR_EACH(adapter, route->adapters)
			add_answer(html, &answers, route, adapter);
	return HTML_FILL(html, "picker.html", MARKUP("BACKENDS", backend_choices(html, routes)),
			 MARKUP("RELEASES", release_choices(html, routes)),
			 MARKUP("SYSTEMS", system_choices(html, routes.clients)),
			 MARKUP("ANSWERS", buffer_text(&answers)));
}

/* The built-in manifest's maintainer has an address that is reserved as invalid. */
static const char *publisher(struct html *html)
{
	const struct package_settings *package = &html->manifest->package;

	return text_ends(package->maintainer, ".invalid>") ? "the publisher of this site"
							   : package->maintainer;
}

const char *page_way_out(struct html *html)
{
	struct buffer reasons = { .pool = html->pool };
	struct names unavailable = { 0 };

	FOR_EACH(release, html->manifest->releases) {
		if (!release->unavailable)
			continue;
		names_add(html->pool, &unavailable, release->version);
		buffer_format(
			&reasons, "%s",
			html_note(html, (struct scope){ .release = release->version },
				  text_format(html->pool, "oneAPI %s cannot have an adapter: %s.",
					      release->version, release->unavailable)));
	}
	return HTML_FILL(html, "way-out.html", MARKUP("REASONS", buffer_text(&reasons)),
			 TEXT("UNAVAILABLE", names_join(html->pool, unavailable, " ")),
			 TEXT("PUBLISHER", publisher(html)));
}
