#include "urpack/repo/intake/intake.h"

#include <rpm/rpmlib.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "urpack/io/digest.h"
#include "urpack/io/parallel.h"
#include "urpack/repo/intake/reader.h"
#include "urpack/repo/sign/rpm_signature.h"

/* A file of the package directory. */
struct arrival {
	const char *source; /* its path there */
	struct entry entry;
	const char *draft; /* as it would be served; NULL when the site has no use for one */
};

struct arrivals LIST_OF(struct arrival);

#define NEW_BUILD                                                                                  \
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
static const struct entry *published_clash(const struct admission *admission,
					   const struct entry *entry)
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
		/* The wheels of all oneAPI releases have one name. */
		if (package->kind == ENTRY_WHEEL && !text_equal(other->oneapi, package->oneapi))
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
			 const struct entry *published, struct error *err)
{
	const struct entry *entry = &arrival->entry;

	if (text_equal(input_of(published), input_of(entry)))
		return true;

	const struct entry *later = successor_of(admission, entry);

	if (later) {
		log_step("leaving out %s, which was published with other bytes; %s replaces it",
			 arrival->source, path_name(later->path));
		return true;
	}
	if (text_equal(published->path, entry->path))
		return fail(err, NEW_BUILD, "%s: that name was published with other bytes",
			    arrival->source);
	return fail(err, NEW_BUILD, "%s and %s are both %s %s for %s", path_name(published->path),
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
	const struct entry *published = published_clash(admission, &entry);

	if (published)
		return settle_clash(admission, arrival, published, err);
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

		const struct entry *published = published_clash(admission, &arrival->entry);

		if (published && !text_equal(published->sha256, arrival->entry.sha256))
			continue; /* that source package is not going to be served */
		listing_find(&admission->site->listing, path)->withdrawn = false;
		return place_draft(admission, withdrawn->draft, path, err);
	}
	log_step("leaving out %s, which was withdrawn; --restore serves it again",
		 path_name(withdrawn->source));
	return true;
}

/* Whether the site would serve every part of each source package that it serves. */
static bool check_source_packages(struct pool *pool, const struct listing *listing,
				  struct error *err)
{
	FOR_EACH(entry, listing->entries) {
		if (entry->kind != ENTRY_DSC || entry->withdrawn)
			continue;

		struct entries parts = control_source_parts(pool, entry);

		FOR_EACH(part, parts) {
			const struct entry *found = listing_find(listing, part->path);

			if (!found || found->withdrawn || !text_equal(found->sha256, part->sha256))
				return fail(
					err,
					"publish or withdraw a source package with all its parts",
					"%s needs a %s that the site would not have",
					path_name(entry->path), path_name(part->path));
		}
	}
	return true;
}

/* Adds the new files to the listing, and moves their drafts into place in the work directory. */
static bool admission_run(struct pool *pool, struct site *site, struct arrivals arrivals,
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
	return check_source_packages(pool, &site->listing, err) &&
	       directory_sync(path_join(pool, site->work, "packages"), err);
}

enum {
	/* gpg-agent runs out of locked memory when many sign at once. */
	MOST_THREADS = 4
};

struct intake {
	const struct site *site;
	const struct signer *signer;
	struct arrivals arrivals;
	json_t *published; /* content_key() -> path in the site */
};

/* A site's packages/ has installers and tars in subdirectories. Its listing gives their order. */
static bool find_in_site(struct pool *pool, const char *directory, struct names *paths,
			 struct error *err)
{
	const char *top = path_parent(pool, directory);
	struct listing listing;

	if (!listing_load(pool, path_join(pool, top, LISTING_FILE), &listing, err))
		return false;
	FOR_EACH(entry, listing.entries)
		if (!entry->withdrawn && !entry_is_generated(entry) &&
		    !text_equal(path_parent(pool, entry->path), "packages"))
			names_add(pool, paths, path_join(pool, top, entry->path));
	return true;
}

bool intake_find(struct pool *pool, const char *directory, struct names *paths, struct error *err)
{
	struct names names;
	enum entry_kind kind;

	*paths = (struct names){ 0 };
	if (!directory_list(pool, directory, &names, err))
		return false;

	const char *real = path_real(pool, directory);
	bool is_of_site = real && text_ends(real, "/packages") &&
			  path_is_file(path_join(pool, path_parent(pool, real), LISTING_FILE));

	FOR_EACH(name, names) {
		const char *path = path_join(pool, directory, *name);

		if (**name == '.' || (is_of_site && path_is_directory(path)))
			continue;
		if (path_is_directory(path))
			log_step("leaving out %s, which is a directory", path);
		else if (reader_kind(*name, &kind))
			names_add(pool, paths, path);
		else
			log_step("leaving out %s, which is not a package", path);
	}
	return !is_of_site || find_in_site(pool, real, paths, err);
}

/* A package is the same under any file name. Other files are known only by theirs. */
static const char *content_key(struct pool *pool, const char *path, const char *sha256)
{
	if (text_matches(path, "\\.(rpm|d?deb)$"))
		return sha256;
	return text_format(pool, "%s %s", sha256, path_name(path));
}

static json_t *index_by_content(struct pool *pool, const struct listing *listing)
{
	json_t *index = json_keep(pool, json_object());

	FOR_EACH(entry, listing->entries) {
		json_object_set_new(index, content_key(pool, entry->path, entry->sha256),
				    json_string(entry->path));
		if (entry->input_sha256)
			json_object_set_new(index, entry->input_sha256, json_string(entry->path));
	}
	return index;
}

static bool write_draft(struct pool *pool, const struct intake *intake, struct arrival *arrival,
			struct bytes content, struct error *err)
{
	arrival->draft = text_format(pool, "%s/arrival-%td", intake->site->work,
				     arrival - intake->arrivals.items);
	return file_publish(arrival->draft, 0644, content, err);
}

/* Only the entry outlives the call, so memory does not grow with the packages' sizes. */
static bool take_file(struct pool *pool, size_t index, void *data, struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	const struct intake *intake = data;
	struct arrival *arrival = &intake->arrivals.items[index];
	const char *name = path_name(arrival->source);
	struct bytes content;
	struct entry entry;

	/* A copy, not a mapping: what is checked and signed must be what is written. */
	if (!file_read(&scratch, arrival->source, READER_SIZE_LIMIT, &content, err))
		return false;

	const char *published =
		json_get_text(intake->published, content_key(&scratch, reader_path(&scratch, name),
							     digest_of(&scratch, content)));

	/* What was published before is not unpacked again. */
	if (published) {
		arrival->entry = *listing_find(&intake->site->listing, published);
		/* A withdrawn part of a source package comes back if a new one needs it. */
		if (arrival->entry.withdrawn && arrival->entry.kind == ENTRY_TAR)
			return write_draft(pool, intake, arrival, content, err);
		return true;
	}
	if (!reader_read(&scratch, name, content, &entry, err))
		return fail_in(err, "%s", arrival->source);
	if (!rpm_signature_add(&scratch, intake->signer, &content, &entry, err))
		return fail_in(err, "%s", arrival->source);
	return write_draft(pool, intake, arrival, content, err) &&
	       entry_from_json(json_keep(pool, entry_to_json(&entry)), &arrival->entry, err);
}

bool intake_add(struct pool *pool, struct site *site, const struct signer *signer,
		struct names paths, struct error *err)
{
	struct intake intake = { site, signer, { 0 }, index_by_content(pool, &site->listing) };
	unsigned threads = parallel_processors();

	FOR_EACH(path, paths)
		LIST_ADD(pool, intake.arrivals, { .source = *path });
	return parallel_run(pool, paths.count, threads < MOST_THREADS ? threads : MOST_THREADS,
			    take_file, &intake, err) &&
	       admission_run(pool, site, intake.arrivals, err);
}
