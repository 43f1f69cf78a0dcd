#include "urpack/repo/page/page_steps.h"

#include "lib/model/node_program.h"
#include "urpack/repo/page/page_facts.h"

static const char *variant(struct html *html, const char *part, const char *name)
{
	return html_file(html, text_format(html->pool, "%s-%s.html", part, name));
}

static void add_repository(struct html *html, struct buffer *out, const struct route *route)
{
	const struct package_manager *manager = route->manager;
	struct command_words key = { .file = manager->key_file };
	struct command_words channel = { .file = route->channel->file };
	const char *add =
		html_commands(html, text_format(html->pool, "%s-add", manager->name), channel);
	struct step step = { .title = "Add the repository, once", .commands = add };

	if (html->indexes->signer) {
		html_step(html, out,
			  (struct step){ .title = "Check the key before you trust it",
					 .before = facts_of_keys(html),
					 .commands = html_commands(html, "show-key", key),
					 .after = html_file(html, "compare.html") });
		step.commands = text_format(html->pool, "%s%s",
					    html_commands(html, manager->trust, key), add);
	} else {
		step.before = html_file(html, "unsigned.html");
	}
	html_step(html, out, step);
}

static const char *install_command(struct html *html, const struct route *route,
				   const char *package)
{
	return html_commands(html, text_format(html->pool, "%s-install", route->manager->name),
			     (struct command_words){ .package = package });
}

/* The channel's current one for that backend, or NULL. */
static const struct entry *find_unversioned(struct pool *pool, const struct route *route,
					    const char *backend)
{
	const struct entry *package = NULL;

	FOR_EACH(entry, route->channel->entries) {
		struct names brought = names_split(pool, entry->brings ? entry->brings : "", " ");

		FOR_EACH(adapter, route->adapters)
			if (text_equal(adapter->backend, backend) &&
			    names_has(brought, adapter->name))
				package = entry;
	}
	return package;
}

/* It is offered where all that it brings can run. Gives where it is shown. */
static struct scope add_unversioned(struct html *html, struct buffer *out,
				    const struct route *route, const char *backend)
{
	struct pool *pool = html->pool;
	const struct entry *package = find_unversioned(pool, route, backend);
	struct clients clients = route->clients;
	struct names releases = { 0 };

	if (!package)
		return (struct scope){ 0 };
	FOR_EACH(adapter, route->adapters) {
		if (!names_has(names_split(pool, package->brings, " "), adapter->name))
			continue;
		names_add_once(pool, &releases, adapter->oneapi);
		clients = clients_with(pool, clients, adapter, PROSPECT_MAY_RUN);
	}

	const char *upgrade = variant(html, "upgrade", route->manager->name);
	struct step step = {
		.title = text_format(pool, "Install the %s adapters, and follow new releases",
				     facts_backend(html, backend)->title),
		.commands = install_command(html, route, package->name),
		.after =
			HTML_FILL(html, "follows.html", TEXT("RELEASES", html_list(html, releases)),
				  MARKUP("UPGRADE", upgrade)),
		.scope = { NULL, clients_ids(pool, clients), backend,
			   names_join(pool, releases, " ") },
	};

	html_step(html, out, step);
	return step.scope;
}

static const char *adapter_commands(struct html *html, const struct route *route,
				    const struct entry *adapter)
{
	struct command_words words = { text_format(html->pool, "%s-%s-%s",
						   html->indexes->listing->name, adapter->backend,
						   adapter->oneapi),
				       adapter->path, adapter->sha256 };

	if (route->manager)
		return install_command(html, route, adapter->name);
	return text_format(
		html->pool, "%s%s", html_commands(html, "download", words),
		html_commands(html, adapter->kind == ENTRY_TAR ? "tar" : route->method, words));
}

static void add_adapter(struct html *html, struct buffer *out, const struct route *route,
			const struct entry *adapter, struct scope unversioned)
{
	struct pool *pool = html->pool;
	struct clients clients = clients_with(pool, route->clients, adapter, PROSPECT_MAY_RUN);
	struct step step = {
		.title = text_format(pool, "Install the %s adapter for oneAPI %s on %s",
				     facts_backend(html, adapter->backend)->title, adapter->oneapi,
				     adapter->machine),
		.commands = adapter_commands(html, route, adapter),
		.after = HTML_FILL(html, "needs.html",
				   MARKUP("FACTS", facts_of_adapter(html, route, adapter))),
		.scope = { NULL, clients_ids(pool, clients), adapter->backend, adapter->oneapi },
	};

	if (unversioned.backend)
		step.before =
			html_note(html, unversioned,
				  "Instead of the step above, to stay with this release alone.");
	html_step(html, out, step);
}

static const char *title_of(struct html *html, struct routes routes, const struct route *route)
{
	struct names names = { 0 };
	bool has_siblings = false;

	if (text_equal(route->method, METHOD_INSTALLER))
		return "With the installer, on any Linux";
	if (!route->manager)
		return "With no root, in a directory of your own";
	FOR_EACH(other, routes)
		has_siblings |= other != route && other->manager == route->manager;
	FOR_EACH(client, route->clients) {
		bool is_the_rest = text_equal((*client)->id, route->manager->name);

		if (!is_the_rest)
			names_add(html->pool, &names, (*client)->name);
		else
			names_add(html->pool, &names, names.count ? "others" : "other systems");
	}
	return text_format(html->pool, "With %s, on %s", route->manager->name,
			   has_siblings ? html_list(html, names) : route->manager->family);
}

/* A site that an earlier urpack filled has no package of oneapi-ur. */
static bool serves_doctor(const struct channel *channel)
{
	FOR_EACH(entry, channel->entries)
		if (text_equal(entry->name, NODE_PROGRAM))
			return true;
	return false;
}

static void add_check(struct html *html, struct buffer *out, const struct route *route)
{
	bool has_doctor = route->channel && serves_doctor(route->channel);
	struct step step = {
		.title = "With oneAPI's environment set, check a node that has a GPU",
		.commands = html_commands(html, has_doctor ? "doctor" : "list-devices",
					  (struct command_words){ 0 }),
		.after = variant(html, "after", has_doctor ? "doctor" : route->method),
	};

	html_step(html, out, step);
}

static const char *steps_of(struct html *html, const struct route *route)
{
	struct buffer steps = { .pool = html->pool };
	struct scope unversioned = { 0 };
	const char *backend = NULL;

	if (route->manager)
		add_repository(html, &steps, route);
	else
		buffer_format(&steps, "%s", variant(html, "about", route->method));
	FOR_EACH(adapter, route->adapters) {
		if (route->manager && !text_equal(adapter->backend, backend))
			unversioned = add_unversioned(html, &steps, route, adapter->backend);
		backend = adapter->backend;
		add_adapter(html, &steps, route, adapter, unversioned);
	}
	add_check(html, &steps, route);
	return buffer_text(&steps);
}

const char *page_steps(struct html *html, struct routes routes)
{
	struct buffer links = { .pool = html->pool }, sections = { .pool = html->pool };

	FOR_EACH(route, routes) {
		struct scope scope = { .method = route->method,
				       .system = clients_ids(html->pool, route->clients) };
		const char *title = title_of(html, routes, route);

		HTML_ADD(html, &links, "link.html", TEXT("ID", route->id), TEXT("TITLE", title));
		HTML_ADD(html, &sections, "route.html", MARKUP("SCOPE", html_scope(html, scope)),
			 TEXT("ID", route->id), TEXT("TITLE", title),
			 MARKUP("STEPS", steps_of(html, route)));
	}
	return HTML_FILL(html, "routes.html", MARKUP("LINKS", buffer_text(&links)),
			 MARKUP("ROUTES", buffer_text(&sections)));
}
