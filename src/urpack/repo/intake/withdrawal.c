/* --withdraw: marks files of a site's listing as no longer served. */
#include <string.h>

#include "lib/base/path.h"
#include "urpack/repo/intake/intake.h"

static bool is_file_named(struct pool *pool, const struct entry *entry, const char *name)
{
	return text_equal(entry->path, name) ||
	       text_ends(entry->path, text_format(pool, "/%s", name));
}

/* Debug and source files are named after an adapter's package; installers and wheels are not. */
static bool goes_with(const struct entry *entry, const struct entry *adapter)
{
	const char *file = path_name(entry->path);

	if (entry->backend && (!entry->name || entry->kind == ENTRY_WHEEL))
		return text_equal(entry->backend, adapter->backend) &&
		       text_equal(entry->oneapi, adapter->oneapi);
	if (entry->backend || !text_starts(file, adapter->name))
		return false;
	return file[strlen(adapter->name)] == '-' || file[strlen(adapter->name)] == '_';
}

static bool withdraw(struct pool *pool, struct listing *listing, const char *name,
		     struct error *err)
{
	const struct entry *adapter = NULL;
	struct names known = { 0 };
	bool found = false;

	FOR_EACH(entry, listing->entries) {
		bool is_package = text_equal(entry->name, name);
		/* A site may have only installers or wheels of that package. */
		bool is_its_build = text_equal(json_get_text(entry->release, "name"), name);

		names_add(pool, &known, path_name(entry->path));
		if (!is_package && !is_its_build && !is_file_named(pool, entry, name))
			continue;
		if (entry->brings && is_package)
			return fail(err, "withdraw each adapter that it brings, and it goes too",
				    "--withdraw: the site makes %s itself", name);
		if (is_package && entry->backend && entry->kind != ENTRY_WHEEL)
			adapter = entry;
		entry->withdrawn = found = true;
	}
	FOR_EACH(entry, listing->entries)
		if (adapter && goes_with(entry, adapter))
			entry->withdrawn = true;
	return found || fail(err, known.count ? names_advice(pool, known, name) : NULL,
			     "--withdraw: the site has no file or package '%s'", name);
}

bool withdrawal_apply(struct pool *pool, struct listing *listing, struct names names,
		      struct error *err)
{
	FOR_EACH(name, names)
		if (!withdraw(pool, listing, *name, err))
			return false;
	return true;
}
