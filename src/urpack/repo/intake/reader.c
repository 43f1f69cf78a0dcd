#include "urpack/repo/intake/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <rpm/rpmbase64.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/node_program.h"
#include "lib/model/provenance.h"
#include "urpack/archive/bundle_reader.h"
#include "urpack/archive/deb822.h"
#include "urpack/archive/rpm_parts.h"
#include "urpack/io/digest.h"
#include "urpack/repo/intake/wheel.h"

#define PAYLOAD_MARK "\n__PAYLOAD_B64_BELOW__\n"
#define TAR_SUFFIX "\\.tar(\\.(gz|xz|bz2|zst))?$"
/* The parts of a Debian source package that no other file is named like. */
#define SOURCE_PART "\\.(orig(-[^.]+)?|debian)\\.tar\\.[a-z0-9]+(\\.asc)?$|\\.diff\\.gz$"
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

/* Brings the paragraph of a deb that was just read up to date with its path. */
static void control_follow_path(struct pool *pool, struct entry *entry)
{
	const char *location = strstr(entry->control, "\nFilename: ") + 1;
	struct buffer out = { .pool = pool };

	buffer_add(&out, entry->control, (size_t)(location - entry->control));
	add_location(&out, entry);
	entry->control = buffer_text(&out);
}

/* This and the next set name, version, arch and control. The entry has its path and hash. */
static bool control_read_binary(struct pool *pool, const char *text, struct entry *entry,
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

static bool control_read_source(struct pool *pool, const char *text, struct entry *entry,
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

/* `directory` is a shell pattern for the start of a member's name. */
static bool read_records(struct pool *pool, struct bytes archive, const char *directory,
			 struct entry *entry, struct error *err)
{
	struct provenance provenance;
	const char *text;

	if (!bundle_find_text(pool, archive, text_format(pool, "%s" PROVENANCE_FILE, directory),
			      &text, err) ||
	    !provenance_read(pool, text, &provenance, err))
		return false;
	entry->backend = provenance.backend;
	entry->oneapi = provenance.oneapi_version;
	entry->machine = provenance.arch;
	entry->glibc = provenance.floors.glibc;
	entry->glibcxx = provenance.floors.glibcxx;
	entry->driver = provenance.floors.driver;
	if (!provenance.record && !text_equal(entry->name, NODE_PROGRAM))
		return true;
	if (!bundle_find_text(pool, archive, text_format(pool, "%s" RECORD_FILE, directory), &text,
			      err))
		return false;
	entry->release = text ? json_keep(pool, json_loads(text, 0, NULL)) : NULL;
	if (!provenance.record)
		entry->glibc = json_get_text(json_object_get(entry->release, "floors"), "glibc");
	return true;
}

static bool read_own_records(struct pool *pool, struct bytes payload, struct entry *entry,
			     struct error *err)
{
	return entry_check(entry, err) &&
	       read_records(pool, payload, text_format(pool, "usr/lib/%s/", entry->name), entry,
			    err);
}

static bool read_rpm(struct pool *pool, struct bytes content, struct entry *entry,
		     struct error *err)
{
	struct rpm_parts rpm;

	if (!rpm_parts_open(pool, content, &rpm, err))
		return false;
	entry->name = rpm.name;
	entry->version = rpm.version;
	entry->arch = rpm.arch;
	if (!rpm.may_have_provenance && !text_equal(rpm.name, NODE_PROGRAM))
		return true;
	return read_own_records(pool, rpm.frame.payload, entry, err);
}

static bool read_deb(struct pool *pool, struct bytes content, struct entry *entry,
		     struct error *err)
{
	struct bytes control, data;
	const char *text;

	if (!bundle_split_deb(content, &control, &data, err) ||
	    !bundle_find_text(pool, control, "control", &text, err))
		return false;
	if (!text)
		return fail(err, "make it again", "it has no control file");
	return control_read_binary(pool, text, entry, err) &&
	       read_own_records(pool, data, entry, err);
}

static bool read_dsc(struct pool *pool, struct bytes content, struct entry *entry,
		     struct error *err)
{
	if (content.size > READER_TEXT_LIMIT || memchr(content.data, '\0', content.size))
		return fail(err, "make it again", "it is not text of up to %d bytes",
			    READER_TEXT_LIMIT);
	return control_read_source(pool, pool_copy(pool, content.data, content.size), entry, err);
}

static bool read_tar(struct pool *pool, struct bytes content, struct entry *entry,
		     struct error *err)
{
	if (text_matches(entry->path, SOURCE_PART))
		return true;
	if (!read_records(pool, content, "*", entry, err))
		return false;
	/* These names hold no release number, so each build needs a directory of its own. */
	if (entry->backend || entry->kind == ENTRY_INSTALLER)
		reader_set_apart(pool, entry);
	return true;
}

static bool read_installer(struct pool *pool, struct bytes content, struct entry *entry,
			   struct error *err)
{
	const char *text = pool_copy(pool, content.data, content.size);
	const char *mark = strstr(text, PAYLOAD_MARK);
	void *payload = NULL;
	size_t size = 0;

	if (!mark || rpmBase64Decode(mark + strlen(PAYLOAD_MARK), &payload, &size) != 0 || !size) {
		free(payload);
		return fail(err, "make it again, or move it out of the package directory",
			    "it is not an installer with a whole payload");
	}
	pool_defer(pool, free, payload);
	return read_tar(pool, (struct bytes){ payload, size }, entry, err);
}

static bool read_wheel(struct pool *pool, struct bytes content, struct entry *entry,
		       struct error *err)
{
	if (!wheel_read(pool, content, entry, err) ||
	    !read_records(pool, content, WHEEL_INFO, entry, err))
		return false;
	if (entry->backend)
		wheel_raise_glibc_to_tag(pool, entry);
	return true;
}

static const struct {
	const char *suffix;
	bool (*read)(struct pool *pool, struct bytes content, struct entry *entry,
		     struct error *err);
} readers[] = {
	[ENTRY_RPM] = { "\\.rpm$", read_rpm },
	[ENTRY_DEB] = { "\\.d?deb$", read_deb },
	[ENTRY_DSC] = { "\\.dsc$", read_dsc },
	[ENTRY_INSTALLER] = { "\\.sh$", read_installer },
	[ENTRY_TAR] = { TAR_SUFFIX "|" SOURCE_PART, read_tar },
	[ENTRY_WHEEL] = { "\\.whl$", read_wheel },
};

bool reader_kind(const char *file_name, enum entry_kind *kind)
{
	for (size_t i = 0; i < COUNT(readers); i++) {
		*kind = (enum entry_kind)i;
		if (text_matches(file_name, readers[i].suffix))
			return true;
	}
	return false;
}

const char *reader_path(struct pool *pool, const char *file_name)
{
	/* apt-get download spells a version's epoch "1%3a"; dpkg leaves it out of the name. */
	const char *package = text_capture(pool, file_name, "^([^_]+)_[0-9]+%3[aA]");
	char *name = package ? text_format(pool, "%s_%s", package,
					   strchr(file_name + strlen(package), '%') + strlen("%3a"))
			     : text_copy(pool, file_name);

	/* A wheel's name spells its epoch as in 1!2.0, and pip goes by the name. */
	const char *kept = text_ends(name, ".whl") ? "._+~-!" : "._+~-";

	/* zypper sends a plus sign as it is, and hosts such as S3 read that as a space. */
	if (text_ends(name, ".rpm"))
		kept = "._~-";

	for (char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr(kept, *at))
			*at = '_';
	return text_format(pool, "packages/%s%s", isalnum((unsigned char)*name) ? "" : "file",
			   name);
}

void reader_set_apart(struct pool *pool, struct entry *entry)
{
	entry->path = text_format(pool, "packages/%.12s/%s", entry->sha256, path_name(entry->path));
	if (entry->kind == ENTRY_DEB)
		control_follow_path(pool, entry);
}

bool reader_read(struct pool *pool, const char *file_name, struct bytes content,
		 struct entry *entry, struct error *err)
{
	*entry = (struct entry){
		.path = reader_path(pool, file_name),
		.size = content.size,
	};
	if (!reader_kind(file_name, &entry->kind))
		return fail(err, NULL, "it is not a package");
	if (content.size > READER_SIZE_LIMIT)
		return fail(err, "check that it is the right file",
			    "it is larger than the limit of %d bytes", READER_SIZE_LIMIT);
	entry->sha256 = digest_of(pool, content);
	return readers[entry->kind].read(pool, content, entry, err) && entry_check(entry, err);
}
