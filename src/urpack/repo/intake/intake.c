#include "urpack/repo/intake/intake.h"

#include "lib/base/digest.h"
#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/parallel.h"
#include "lib/base/path.h"
#include "urpack/repo/intake/admission.h"
#include "urpack/repo/intake/reader.h"
#include "urpack/repo/sign/rpm_signature.h"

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

bool intake_find(struct pool *pool, const char *directory, struct names *paths, struct error *err)
{
	struct names names;
	enum entry_kind kind;

	*paths = (struct names){ 0 };
	if (!directory_list(pool, directory, &names, err))
		return false;
	FOR_EACH(name, names) {
		const char *path = path_join(pool, directory, *name);

		if (**name == '.' || path_is_directory(path))
			continue;
		if (reader_kind(*name, &kind))
			names_add(pool, paths, path);
		else
			log_step("leaving out %s, which is not a package", path);
	}
	return true;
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
