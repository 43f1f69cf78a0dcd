/* --withdraw and --restore. */
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "urpack/io/digest.h"
#include "urpack/repo/intake/intake.h"
#include "urpack/repo/intake/reader.h"
#include "urpack/repo/prune.h"
#include "urpack/repo/sign/rpm_signature.h"

/* The files of a listing that a name stands for. */
struct named_files {
	struct LIST_OF(struct entry *) entries;
	bool by_file_name;
};

/* An rpm also answers to the name that it was built with, though the site has given it another. */
static bool is_file_named(struct pool *pool, const struct entry *entry, const char *name)
{
	if (text_equal(entry->path, name) || text_ends(entry->path, text_format(pool, "/%s", name)))
		return true;
	return entry->kind == ENTRY_RPM &&
	       text_equal(rpm_first_path(pool, entry->path), reader_path(pool, name));
}

/* A site may have only installers or wheels of a package, and their records name it. */
static bool is_of_package(const struct entry *entry, const char *name)
{
	return text_equal(entry->name, name) || text_equal(entry->oneapi, name) ||
	       text_equal(json_get_text(entry->release, "name"), name);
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

static bool find_files(struct pool *pool, const struct listing *listing, const char *name,
		       struct named_files *found, struct error *err)
{
	struct entries adapters = { 0 };
	struct names known = { 0 };

	*found = (struct named_files){ 0 };
	FOR_EACH(entry, listing->entries)
		if (is_of_package(entry, name) && entry->backend && entry->name &&
		    entry->kind != ENTRY_WHEEL)
			LIST_ADD(pool, adapters, *entry);
	adapters = entries_newest_adapters(pool, adapters);
	FOR_EACH(entry, listing->entries) {
		bool is_file = is_file_named(pool, entry, name);
		bool is_named = is_file || is_of_package(entry, name);

		if (entry_is_generated(entry) && text_equal(entry->name, name))
			return fail(err, entry->brings ? "name each adapter that it brings" : NULL,
				    "the site makes %s itself", name);
		FOR_EACH(adapter, adapters)
			is_named |= goes_with(entry, adapter);
		if (is_named)
			LIST_ADD(pool, found->entries, entry);
		found->by_file_name |= is_file;
		/* Only what looks like a file's name is answered with one. */
		if (text_matches(name, "[.](rp|d?de|ds|s|wh|tar)[a-z.]*$"))
			names_add(pool, &known, path_name(entry->path));
		else if (entry->backend)
			names_add_once(pool, &known,
				       text_format(pool, "%s-%s-%s", listing->name, entry->backend,
						   entry->oneapi));
	}
	return found->entries.count ||
	       fail(err, known.count ? names_advice(pool, known, name) : NULL,
		    "the site has no file, package or oneAPI release '%s'", name);
}

bool withdrawal_apply(struct pool *pool, struct listing *listing, struct names names,
		      struct error *err)
{
	FOR_EACH(name, names) {
		struct named_files found;

		if (!find_files(pool, listing, *name, &found, err))
			return fail_in(err, "--withdraw");
		FOR_EACH(entry, found.entries) {
			(*entry)->withdrawn = true;
			(*entry)->withdrawn_alone |= found.by_file_name;
		}
	}
	return true;
}

/* Puts the file into the work directory. An rpm that is found only as built is signed again. */
static bool bring_back(const struct site *site, struct entry *entry, struct names paths,
		       struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *first = path_name(rpm_first_path(&pool, entry->path));
	struct names places = { 0 };

	names_add_all(&pool, &places, path_join(&pool, site->top, entry->path),
		      text_format(&pool, "%s/" WITHDRAWN_DIRECTORY "/%s", site->top, entry->sha256),
		      NULL);
	FOR_EACH(path, paths)
		if (text_equal(reader_path(&pool, path_name(*path)), reader_path(&pool, first)))
			names_add(&pool, &places, *path);
	FOR_EACH(place, places) {
		struct bytes content;

		if (!path_is_file(*place))
			continue;
		if (!file_read(&pool, *place, READER_SIZE_LIMIT, &content, err))
			return false;

		const char *sha256 = digest_of(&pool, content);

		if (text_equal(sha256, entry->input_sha256)) {
			entry->sha256 = entry->input_sha256;
			entry->key = entry->signed_with = NULL;
		}
		if (!text_equal(sha256, entry->sha256))
			continue;
		entry->withdrawn = entry->withdrawn_alone = false;
		return file_publish(path_join(&pool, site->work, entry->path), 0644, content, err);
	}
	return fail(err, "put that file into the package directory, or restore the others by name",
		    "the site no longer has a copy of %s", first);
}

static bool restore(struct pool *pool, struct site *site, const char *name, struct names paths,
		    struct error *err)
{
	const struct entry *left_out = NULL;
	struct named_files found;
	bool restored = false;

	if (!find_files(pool, &site->listing, name, &found, err))
		return false;
	FOR_EACH(each, found.entries) {
		struct entry *entry = *each;

		if (!entry->withdrawn || entry_is_generated(entry))
			continue;
		if (entry->withdrawn_alone && !found.by_file_name) {
			left_out = entry;
			continue;
		}
		if (!bring_back(site, entry, paths, err))
			return false;
		restored = true;
	}
	return restored || !left_out ||
	       fail(err, "give that name to --restore", "%s was withdrawn by its file name",
		    path_name(left_out->path));
}

bool withdrawal_undo(struct pool *pool, struct site *site, struct names names, struct names paths,
		     struct error *err)
{
	FOR_EACH(name, names)
		if (!restore(pool, site, *name, paths, err))
			return fail_in(err, "--restore");
	return true;
}
