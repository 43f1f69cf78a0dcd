#include "urpack/repo/page/page_facts.h"

#include <stdlib.h>
#include <string.h>

const struct backend *facts_backend(struct html *html, const char *name)
{
	const struct backend *backend = default_backend;

	html->failed = html->failed || !backend_find(name, &backend, html->err);
	return backend;
}

struct names facts_backends(struct html *html, struct routes routes)
{
	struct names names = { 0 };

	FOR_EACH(backend, backends)
		FOR_EACH(route, routes)
			FOR_EACH(adapter, route->adapters)
				if (text_equal(adapter->backend, (*backend)->name))
					names_add_once(html->pool, &names, (*backend)->name);
	return names;
}

static int newest_first(const void *one, const void *other)
{
	return version_compare(*(const char *const *)other, *(const char *const *)one);
}

struct names facts_releases(struct html *html, struct routes routes)
{
	struct names versions = { 0 };

	FOR_EACH(release, html->manifest->releases)
		names_add(html->pool, &versions, release->version);
	FOR_EACH(route, routes)
		FOR_EACH(adapter, route->adapters)
			names_add_once(html->pool, &versions, adapter->oneapi);
	if (versions.count)
		qsort(versions.items, versions.count, sizeof(*versions.items), newest_first);
	return versions;
}

/* A fact with no value is left out. */
static void add_fact(struct html *html, struct buffer *out, const char *name, const char *value,
		     const char *suffix)
{
	if (value && *value)
		HTML_ADD(html, out, "fact.html", TEXT("NAME", name), TEXT("VALUE", value),
			 TEXT("SUFFIX", suffix));
}

const char *facts_of_adapter(struct html *html, const struct route *route,
			     const struct entry *adapter)
{
	struct buffer facts = { .pool = html->pool };
	struct names running = { 0 }, too_old = { 0 };
	struct distribution_list known = clients_distributions(html->pool);

	FOR_EACH(distribution, known) {
		bool runs = distribution_runs(distribution, adapter->glibc, adapter->glibcxx);

		if (!route->manager || text_equal(route->manager->name, distribution->manager))
			names_add(html->pool, runs ? &running : &too_old, distribution->name);
	}
	add_fact(html, &facts, "GPU driver", adapter->driver, " or newer");
	add_fact(html, &facts, "Processor", adapter->machine, "");
	add_fact(html, &facts, "glibc", adapter->glibc, " or newer");
	add_fact(html, &facts, "libstdc++ (GLIBCXX)", adapter->glibcxx, " or newer");
	add_fact(html, &facts, "Version", adapter->version, "");
	add_fact(html, &facts, "This build runs on", names_join(html->pool, running, ", "), "");
	add_fact(html, &facts, "Does not run on", names_join(html->pool, too_old, ", "), "");
	return buffer_text(&facts);
}

static const char *in_fours(struct html *html, const char *fingerprint)
{
	struct buffer grouped = { .pool = html->pool };

	for (size_t i = 0; i < strlen(fingerprint); i += 4)
		buffer_format(&grouped, "%s%.4s", i ? " " : "", fingerprint + i);
	return buffer_text(&grouped);
}

const char *facts_of_keys(struct html *html)
{
	const struct signer *signer = html->indexes->signer;
	struct buffer out = { .pool = html->pool };

	FOR_EACH(key, signer->keys) {
		const char *subkey = "";

		if (key->signs_with && !text_equal(key->signs_with, key->fingerprint))
			subkey = text_format(html->pool, "It signs with its subkey %s.",
					     in_fours(html, key->signs_with));
		HTML_ADD(html, &out, "key.html",
			 TEXT("ROLE", key == signer->keys.items ? "Signing key" : "Also valid"),
			 TEXT("FINGERPRINT", in_fours(html, key->fingerprint)),
			 TEXT("USER", text_is_line(key->user_id) ? key->user_id : ""),
			 TEXT("SUBKEY", subkey));
	}
	return buffer_text(&out);
}
