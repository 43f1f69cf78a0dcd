#include "urpack/repo/intake/admission.h"

#include <rpm/rpmlib.h>

#include "lib/base/directory.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "urpack/repo/intake/control.h"
#include "urpack/repo/intake/reader.h"

#define NEW_RELEASE                                                                                \
	"build it with a higher --release, which --site finds, or take it out of the package "     \
	"directory; clients and caches rely on a name's bytes"

struct admission {
	struct pool *pool;
	struct site *site;
	struct arrivals arrivals;
	json_t *identities; /* identity_of() -> path in the site */
};

static const char *input_of(const struct entry *entry)
{
	return entry->input_sha256 ? entry->input_sha256 : entry->sha256;
}

/* A package manager goes by name and version, whatever the file is called. */
static const char *identity_of(struct pool *pool, const struct entry *package)
{
	return text_format(pool, "%d %s %s %s", package->kind, package->name, package->version,
			   package->arch);
}

static void note_identity(const struct admission *admission, const struct entry *entry)
{
	if (entry->name)
		json_object_set_new(admission->identities, identity_of(admission->pool, entry),
				    json_string(entry->path));
}

static bool is_part_of(struct pool *pool, const struct entry *part, const struct entry *source)
{
	if (source->kind != ENTRY_DSC)
		return false;

	struct entries parts = control_source_parts(pool, source);

	FOR_EACH(listed, parts)
		if (text_equal(listed->path, part->path))
			return true;
	return false;
}

/* Whether the file is a source package or a part of one, which refer to each other by name. */
static bool must_keep_its_path(const struct admission *admission, const struct entry *entry)
{
	FOR_EACH(arrival, admission->arrivals)
		if (is_part_of(admission->pool, entry, &arrival->entry))
			return true;
	return false;
}

/* The published file that this one cannot be served beside, or NULL. */
static const struct entry *rival_of(const struct admission *admission, const struct entry *entry)
{
	const struct listing *listing = &admission->site->listing;
	const char *path = NULL;

	if (entry->name)
		path = json_get_text(admission->identities, identity_of(admission->pool, entry));
	if (!path && must_keep_its_path(admission, entry))
		path = entry->path;
	return path ? listing_find(listing, path) : NULL;
}

static const struct entry *later_build_of(const struct admission *admission,
					  const struct entry *package)
{
	const char *distribution = entry_distribution(admission->pool, package);

	FOR_EACH(arrival, admission->arrivals) {
		const struct entry *other = &arrival->entry;

		if (other->kind != package->kind || !text_equal(other->name, package->name) ||
		    !text_equal(other->arch, package->arch))
			continue;
		if (text_equal(entry_distribution(admission->pool, other), distribution) &&
		    rpmvercmp(other->version, package->version) > 0)
			return other;
	}
	return NULL;
}

/* After a refusal the user builds again, and the refused file still lies in the directory. */
static const struct entry *successor_of(const struct admission *admission,
					const struct entry *entry)
{
	const struct entry *later = entry->name ? later_build_of(admission, entry) : NULL;

	FOR_EACH(arrival, admission->arrivals)
		if (!later && is_part_of(admission->pool, entry, &arrival->entry))
			later = later_build_of(admission, &arrival->entry);
	return later;
}

static bool settle_clash(const struct admission *admission, const struct arrival *arrival,
			 const struct entry *rival, struct error *err)
{
	const struct entry *entry = &arrival->entry;

	if (text_equal(input_of(rival), input_of(entry)))
		return true;

	const struct entry *later = successor_of(admission, entry);

	if (later) {
		log_step("leaving out %s, which was published with other bytes; %s replaces it",
			 arrival->source, path_name(later->path));
		return true;
	}
	if (text_equal(rival->path, entry->path))
		return fail(err, NEW_RELEASE, "%s: that name was published with other bytes",
			    arrival->source);
	return fail(err, NEW_RELEASE, "%s and %s are both %s %s for %s", path_name(rival->path),
		    path_name(arrival->source), entry->name, entry->version, entry->arch);
}

static bool place_draft(const struct admission *admission, const char *draft, const char *path,
			struct error *err)
{
	const char *place = path_join(admission->pool, admission->site->work, path);
	const char *directory = path_parent(admission->pool, place);

	if (!directory_create(directory, err))
		return false;
	if (rename(draft, place) < 0)
		return fail_errno(err, "cannot write %s: %m", place);
	/* packages/ itself is synced once, at the end. */
	return text_ends(directory, "/packages") || directory_sync(directory, err);
}

static bool admit(const struct admission *admission, const struct arrival *arrival,
		  struct error *err)
{
	struct pool *pool = admission->pool;
	struct site *site = admission->site;
	struct entry entry = arrival->entry;
	const struct entry *rival = rival_of(admission, &entry);

	if (rival)
		return settle_clash(admission, arrival, rival, err);
	/* Some programs give every version one name, such as tool_current_amd64.deb. */
	if (listing_find(&site->listing, entry.path))
		reader_set_apart(pool, &entry);
	if (listing_find(&site->listing, entry.path))
		return true; /* the same bytes came under two names that read alike */
	if (path_is_file(path_join(pool, site->top, entry.path)))
		return fail(err, "move that one away",
			    "%s: the site has a %s that urpack did not publish", arrival->source,
			    entry.path);
	listing_add(pool, &site->listing, &entry);
	note_identity(admission, &entry);
	return place_draft(admission, arrival->draft, entry.path, err);
}

/* Upstream's source keeps its name and bytes when a release is withdrawn and later built again. */
static bool readmit(const struct admission *admission, const struct arrival *withdrawn,
		    struct error *err)
{
	const char *path = withdrawn->entry.path;

	FOR_EACH(arrival, admission->arrivals) {
		if (!arrival->draft ||
		    !is_part_of(admission->pool, &withdrawn->entry, &arrival->entry))
			continue;

		const struct entry *rival = rival_of(admission, &arrival->entry);

		if (rival && !text_equal(rival->sha256, arrival->entry.sha256))
			continue; /* that source package is not going to be served */
		listing_find(&admission->site->listing, path)->withdrawn = false;
		return place_draft(admission, withdrawn->draft, path, err);
	}
	log_step("leaving out %s, which was withdrawn", path_name(withdrawn->source));
	return true;
}

bool admission_run(struct pool *pool, struct site *site, struct arrivals arrivals,
		   struct error *err)
{
	struct admission admission = { pool, site, arrivals, json_keep(pool, json_object()) };

	FOR_EACH(entry, site->listing.entries)
		note_identity(&admission, entry);
	FOR_EACH(arrival, arrivals) {
		if (arrival->entry.withdrawn && !readmit(&admission, arrival, err))
			return false;
		if (!arrival->entry.withdrawn && arrival->draft && !admit(&admission, arrival, err))
			return false;
	}
	return control_check_sources(pool, &site->listing, err) &&
	       directory_sync(path_join(pool, site->work, "packages"), err);
}
