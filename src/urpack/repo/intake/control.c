#include "urpack/repo/intake/control.h"

#include <string.h>
#include <strings.h>

#include "lib/archive/deb822.h"
#include "lib/base/path.h"

/* What only the index may say. A package that brought these could point apt at another file. */
#define INDEX_FIELDS                                                                               \
	"^(filename|directory|size|files|md5sum|sha[0-9]+|checksums-.*|description-md5)$"

/* Begins the index paragraph: the package's name first, then all else that it may say. */
static struct buffer index_paragraph(struct pool *pool, struct deb822_fields fields,
				     const char *name_field, struct entry *entry)
{
	struct buffer out = { .pool = pool };

	entry->name = deb822_value(pool, fields, name_field);
	entry->version = deb822_value(pool, fields, "Version");
	buffer_format(&out, "Package: %s\n", entry->name ? entry->name : "");
	FOR_EACH(field, fields)
		if (strcasecmp(field->name, name_field) != 0 &&
		    strcasecmp(field->name, "Package") != 0 &&
		    !text_matches(text_lower(pool, field->name), INDEX_FIELDS))
			buffer_format(&out, "%s:%s", field->name, buffer_text(&field->value));
	return out;
}

static void add_location(struct buffer *paragraph, const struct entry *entry)
{
	buffer_format(paragraph, "Filename: %s\nSize: %zu\nSHA256: %s\n", entry->path, entry->size,
		      entry->sha256);
}

void control_follow_path(struct pool *pool, struct entry *entry)
{
	const char *location = strstr(entry->control, "\nFilename: ") + 1;
	struct buffer out = { .pool = pool };

	buffer_add(&out, entry->control, (size_t)(location - entry->control));
	add_location(&out, entry);
	entry->control = buffer_text(&out);
}

bool control_read_binary(struct pool *pool, const char *text, struct entry *entry,
			 struct error *err)
{
	struct deb822_fields fields;

	if (!deb822_parse(pool, text, &fields, err))
		return false;

	struct buffer out = index_paragraph(pool, fields, "Package", entry);

	add_location(&out, entry);
	entry->arch = deb822_value(pool, fields, "Architecture");
	entry->control = buffer_text(&out);
	return true;
}

bool control_read_source(struct pool *pool, const char *text, struct entry *entry,
			 struct error *err)
{
	struct deb822_fields fields;

	if (!deb822_parse(pool, deb822_without_signature(pool, text), &fields, err))
		return false;

	struct buffer out = index_paragraph(pool, fields, "Source", entry);
	const char *parts = deb822_raw_value(fields, "Checksums-Sha256");

	if (!parts || !text_matches(parts, "^ *\n([ \t]+[0-9a-f]+ +[0-9]+ +[^ \t\n/]+\n)+$"))
		return fail(err, "make it again", "it does not list its parts in Checksums-Sha256");
	buffer_format(&out, "Directory: packages\nChecksums-Sha256:%s %s %zu %s\n", parts,
		      entry->sha256, entry->size, path_name(entry->path));
	entry->arch = "source";
	entry->control = buffer_text(&out);
	return true;
}

struct entries control_source_parts(struct pool *pool, const struct entry *source)
{
	const char *list = strstr(source->control, "\nChecksums-Sha256:");
	struct names words = names_split(pool, list ? list : "", " \t\n");
	struct entries parts = { 0 };

	for (size_t i = 1; i + 2 < words.count; i += 3)
		LIST_ADD(pool, parts,
			 (struct entry){ .path = path_join(pool, "packages", words.items[i + 2]),
					 .sha256 = words.items[i] });
	return parts;
}

bool control_check_sources(struct pool *pool, const struct listing *listing, struct error *err)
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
