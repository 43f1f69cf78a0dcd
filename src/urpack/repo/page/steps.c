/* The steps of each route: which of those in steps.json it takes, with their holes filled. */
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "lib/model/node_program.h"
#include "urpack/repo/page/routes.h"

/* The first failure sticks, so it is checked once, at the end. */
struct step_writer {
	struct pool *pool;
	const struct indexes *indexes;
	const struct manifest *manifest;
	const json_t *templates;
	json_t *steps; /* of the route at hand */
	bool failed;
	struct error *err;
};

/* What a step's holes stand for, besides the site's address and name. Any may be NULL. */
struct step_words {
	const char *backend;
	const char *release;
	const char *machine;
	const char *manager;
	const char *package;
	const char *version;
	const char *directory;
	const char *path;
	const char *sha256;
};

static bool escape_word(struct buffer *out, const char *value)
{
	return escape_nothing(out, shell_word(out->pool, value));
}

/* pip passes over an index that is plain HTTP, unless it is told to trust the host. */
static const char *trusted_host_option(struct pool *pool, const char *url)
{
	const char *host = text_capture(pool, url, "^http://([^/]+)");

	return host ? text_format(pool, "--trusted-host %s ", shell_word(pool, host)) : "";
}

static json_t *fill(struct step_writer *writer, const char *text, template_escaper *escape,
		    struct step_words words)
{
	const char *url = writer->indexes->base_url, *filled = "";
	const struct template_value values[] = {
		{ "URL", url, NULL },
		{ "TRUSTED_HOST", trusted_host_option(writer->pool, url), escape_nothing },
		{ "NAME", writer->indexes->listing->name, NULL },
		{ "BACKEND", words.backend, NULL },
		{ "RELEASE", words.release, NULL },
		{ "MACHINE", words.machine, NULL },
		{ "MANAGER", words.manager, NULL },
		{ "PACKAGE", words.package, NULL },
		{ "VERSION", words.version, NULL },
		{ "DIRECTORY", words.directory, NULL },
		{ "PATH", words.path, NULL },
		{ "FILE", words.path ? path_name(words.path) : NULL, NULL },
		{ "SHA256", words.sha256, NULL },
		{ 0 },
	};

	if (!writer->failed &&
	    !template_fill(writer->pool, text, escape, values, &filled, writer->err))
		writer->failed = true;
	return json_text(filled);
}

/* Gives the step, which is for every choice until its "for" is set. */
static json_t *add_step(struct step_writer *writer, const char *name, struct step_words words)
{
	static const char *const texts[] = { "stage", "title", "lead", "warning", "note" };
	struct pool *pool = writer->pool;
	const json_t *template = json_object_get(writer->templates, name);
	struct names lines = { 0 };
	json_t *step = json_object();

	if (!template && !writer->failed)
		writer->failed =
			!fail(writer->err, "report this as a bug", "the page has no step %s", name);
	for (size_t i = 0; i < COUNT(texts); i++)
		if (json_get_text(template, texts[i]))
			json_object_set_new(step, texts[i],
					    fill(writer, json_get_text(template, texts[i]),
						 escape_nothing, words));
	json_object_set(step, "alternative", json_object_get(template, "alternative"));
	if (writer->indexes->signer)
		lines = json_get_names(pool, template, "if_signed");
	names_extend(pool, &lines, json_get_names(pool, template, "commands"));
	if (writer->indexes->signer)
		names_extend(pool, &lines, json_get_names(pool, template, "then_if_signed"));
	if (lines.count)
		json_object_set_new(
			step, "commands",
			fill(writer, names_join(pool, lines, "\n"), escape_word, words));
	json_array_append_new(writer->steps, step);
	return step;
}

/* "a, b and c" */
static const char *list_in_words(struct pool *pool, struct names names)
{
	if (names.count < 2)
		return names_join(pool, names, "");
	names.count--;
	return text_format(pool, "%s and %s", names_join(pool, names, ", "),
			   names.items[names.count]);
}

static const char *in_fours(struct pool *pool, const char *fingerprint)
{
	struct buffer grouped = { .pool = pool };

	for (size_t i = 0; i < strlen(fingerprint); i += 4)
		buffer_format(&grouped, "%s%.4s", i ? " " : "", fingerprint + i);
	return buffer_text(&grouped);
}

/* With the site's keys. On an unsigned site, a warning takes its place. */
static void add_key_step(struct step_writer *writer, const char *name, const char *key_file)
{
	const struct signer *signer = writer->indexes->signer;
	struct pool *pool = writer->pool;
	json_t *step = add_step(writer, signer ? name : "unsigned",
				(struct step_words){ .path = key_file });

	if (!signer)
		return;

	json_t *keys = json_array();

	FOR_EACH(key, signer->keys) {
		const char *subkey = "";

		if (!text_equal(key->signs_with, key->fingerprint))
			subkey = text_format(pool, "It signs with its subkey %s.",
					     in_fours(pool, key->signs_with));
		json_array_append_new(
			keys, json_pack("{ss ss ss ss}", "role",
					key == signer->keys.items ? "Signing key" : "Also valid",
					"fingerprint", in_fours(pool, key->fingerprint), "user",
					text_is_line(key->user_id) ? key->user_id : "", "subkey",
					subkey));
	}
	json_object_set_new(step, "keys", keys);
}

/* Limits a step to adapters of one backend, and to the systems on which all of them may run. */
static void limit_step(struct pool *pool, json_t *step, const struct route *route,
		       struct entries adapters)
{
	struct clients clients = route->clients;
	struct names releases = { 0 };

	FOR_EACH(adapter, adapters) {
		clients = clients_with(pool, clients, adapter, SYSTEM_FIT_MAY_RUN);
		names_add(pool, &releases, adapter->oneapi);
	}
	json_object_set_new(step, "for",
			    json_pack("{s[s] so so}", "backend", adapters.items->backend, "release",
				      json_names(releases), "system", clients_ids(clients)));
}

/* The channel's last metapackage for the backend, if it has one. */
static void add_metapackage(struct step_writer *writer, const struct route *route,
			    const struct backend *backend)
{
	struct pool *pool = writer->pool;

	for (size_t i = route->channel->entries.count; i-- > 0;) {
		const struct entry *package = &route->channel->entries.items[i];
		struct names required =
			names_split(pool, package->brings ? package->brings : "", " ");
		struct entries adapters = { 0 };
		struct names releases = { 0 };

		FOR_EACH(adapter, route->adapters) {
			if (!text_equal(adapter->backend, backend->name) ||
			    !names_has(required, adapter->name))
				continue;
			LIST_ADD(pool, adapters, *adapter);
			names_add_once(pool, &releases, adapter->oneapi);
		}
		if (!adapters.count)
			continue;

		const char *name = text_format(pool, "metapackage-%s", route->manager->name);
		struct step_words words = { .backend = backend->title,
					    .release = list_in_words(pool, releases),
					    .package = package->name };

		limit_step(pool, add_step(writer, name, words), route, adapters);
		return;
	}
}

static void add_adapter(struct step_writer *writer, const struct route *route,
			const struct backend *backend, struct entry *adapter)
{
	struct pool *pool = writer->pool;
	bool is_spack = text_equal(route->method, "spack");
	const char *way = route->method;
	struct step_words words = {
		.backend = backend->title,
		.release = adapter->oneapi,
		.machine = adapter->machine,
		.manager = route->manager ? route->manager->name : NULL,
		.package = adapter->name,
		.path = adapter->path,
		.sha256 = adapter->sha256,
	};

	if (is_spack || text_equal(route->method, "easybuild")) {
		struct recipe_names names = recipes_name(writer->indexes, adapter);

		words.package = names.package;
		words.version = names.version;
		words.directory = names.spack_repository;
		words.path = is_spack ? names.spack_package : names.easyconfig;
	} else if (!adapter->name) {
		words.package = text_format(pool, "%s-%s-%s", writer->indexes->listing->name,
					    adapter->backend, adapter->oneapi);
		if (adapter->kind == ENTRY_TAR)
			way = "tar";
	}
	limit_step(pool, add_step(writer, text_format(pool, "install-%s", way), words), route,
		   (struct entries){ adapter, 1 });
	if (adapter->kind != ENTRY_WHEEL)
		return;
	words.path = indexes_link(pool, adapter);
	limit_step(pool, add_step(writer, "install-requirements", words), route,
		   (struct entries){ adapter, 1 });
	limit_step(pool, add_step(writer, "install-uv", words), route,
		   (struct entries){ adapter, 1 });
}

/* Only the wheel of the default backend has oneapi-ur under that name. */
static const char *program_of(struct pool *pool, const struct route *route,
			      const struct backend *backend)
{
	if (backend == default_backend || !text_equal(route->method, "pip"))
		return NODE_PROGRAM;
	return text_format(pool, NODE_PROGRAM "-%s", backend->name);
}

/* The steps that follow the install: check the node, and compile for it. */
static void add_use(struct step_writer *writer, const struct route *route,
		    const struct backend *backend)
{
	struct pool *pool = writer->pool;
	struct step_words words = { .package = program_of(pool, route, backend) };
	const char *names[] = { text_format(pool, "check-%s", route->method),
				text_format(pool, "compile-%s", backend->name) };

	if (!backend->has_gpus)
		names[0] = "check-opencl";
	else if (!json_object_get(writer->templates, names[0]))
		names[0] = "check";
	for (size_t i = 0; i < COUNT(names); i++)
		json_object_set_new(add_step(writer, names[i], words), "for",
				    json_pack("{s[s]}", "backend", backend->name));
}

static void add_environment(struct step_writer *writer, const char *stage)
{
	struct names roots = writer->manifest->package.oneapi_roots;
	struct step_words words = { .path = roots.count ? roots.items[0] : "/opt/intel/oneapi" };

	json_object_set_new(add_step(writer, "environment", words), "stage", json_string(stage));
}

static void add_installs(struct step_writer *writer, const struct route *route,
			 const struct backend *backend)
{
	if (route->manager)
		add_metapackage(writer, route, backend);
	FOR_EACH(adapter, route->adapters)
		if (text_equal(adapter->backend, backend->name))
			add_adapter(writer, route, backend, adapter);
}

static json_t *steps_of(struct step_writer *writer, const struct route *route)
{
	writer->steps = json_array();
	if (route->manager) {
		add_key_step(writer, "show-key", route->manager->key_file);
		add_step(writer, text_format(writer->pool, "add-%s", route->manager->name),
			 (struct step_words){ .path = route->channel->file });
	}
	/* These two find oneAPI by its environment. pip, EasyBuild and Spack set it themselves. */
	if (text_equal(route->method, "installer") || text_equal(route->method, "prefix"))
		add_environment(writer, "environment");
	FOR_EACH(backend, backends)
		add_installs(writer, route, *backend);
	if (route->manager)
		add_environment(writer, "check");
	FOR_EACH(backend, backends)
		add_use(writer, route, *backend);
	return writer->steps;
}

bool steps_describe(const struct indexes *indexes, const struct manifest *manifest,
		    struct routes routes, json_t *data, struct error *err)
{
	struct pool *pool = indexes->pool;
	const char *templates = asset_text("src/urpack/repo/page/steps.json");
	struct step_writer writer = {
		.pool = pool,
		.indexes = indexes,
		.manifest = manifest,
		.templates = json_keep(pool, json_loads(templates, 0, NULL)),
		.err = err,
	};
	json_t *described = json_array();

	FOR_EACH(route, routes)
		json_array_append_new(described, json_pack("{ss s{s[s] so} so}", "id", route->id,
							   "for", "method", route->method, "system",
							   clients_ids(route->clients), "steps",
							   steps_of(&writer, route)));
	json_object_set_new(data, "routes", described);
	writer.steps = json_array();
	add_key_step(&writer, "verify", NULL);
	json_object_set_new(data, "verify", writer.steps);
	return !writer.failed;
}
