#include "urpack/archive/rpm_file.h"

#include <string.h>

#include <rpm/rpmds.h>
#include <rpm/rpmfiles.h>
#include <rpm/rpmpgp.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/archive/rpm_frame.h"
#include "urpack/io/digest.h"

struct rpm_file rpm_file_begin(struct pool *pool)
{
	return (struct rpm_file){ .pool = pool, .header = rpm_header_keep(pool, headerNew()) };
}

/* Not headerPutString() and its kin: they know neither a signature's tags nor a later rpm's. */
static void put(struct rpm_file *file, rpmTagVal tag, rpmTagType type, const void *data)
{
	struct rpmtd_s entry = { .tag = tag, .type = type, .count = 1, .data = (void *)data };

	file->refused |= !headerPut(file->header, &entry, HEADERPUT_APPEND);
}

void rpm_put_text(struct rpm_file *file, rpmTagVal tag, const char *text)
{
	put(file, tag, RPM_STRING_TYPE, text);
}

void rpm_add_text(struct rpm_file *file, rpmTagVal tag, const char *text)
{
	put(file, tag, RPM_STRING_ARRAY_TYPE, &text);
}

void rpm_add_number(struct rpm_file *file, rpmTagVal tag, uint32_t number)
{
	put(file, tag, RPM_INT32_TYPE, &number);
}

static const char *full_version(const struct rpm_file *file)
{
	return text_format(file->pool, "%s-%s", file->version, file->release);
}

static void put_identity(struct rpm_file *file)
{
	const char *group = "Development/Libraries";

	rpm_add_text(file, RPMTAG_HEADERI18NTABLE, "C");
	rpm_put_text(file, RPMTAG_NAME, file->name);
	rpm_put_text(file, RPMTAG_VERSION, file->version);
	rpm_put_text(file, RPMTAG_RELEASE, file->release);
	put(file, RPMTAG_SUMMARY, RPM_I18NSTRING_TYPE, &file->summary);
	put(file, RPMTAG_DESCRIPTION, RPM_I18NSTRING_TYPE, &file->description);
	put(file, RPMTAG_GROUP, RPM_I18NSTRING_TYPE, &group);
	rpm_add_number(file, RPMTAG_BUILDTIME, (uint32_t)file->time);
	rpm_put_text(file, RPMTAG_BUILDHOST, "reproducible");
	rpm_put_text(file, RPMTAG_VENDOR, file->vendor);
	rpm_put_text(file, RPMTAG_PACKAGER, file->packager);
	rpm_put_text(file, RPMTAG_LICENSE, file->licence);
	if (file->url)
		rpm_put_text(file, RPMTAG_URL, file->url);
	rpm_put_text(file, RPMTAG_OS, "linux");
	rpm_put_text(file, RPMTAG_ARCH, file->arch);
	rpm_put_text(file, RPMTAG_ENCODING, "utf-8");
}

static uint32_t flags_of(const struct rpm_file *file, const struct member *member)
{
	if (file->is_source)
		return text_ends(member->path, ".spec") ? RPMFILE_SPECFILE : 0;
	if (!S_ISREG(member->mode))
		return 0;
	if (text_starts(member->path, "usr/share/man/"))
		return RPMFILE_DOC;
	return text_starts(member->path, "usr/share/licenses/") ? RPMFILE_LICENSE : 0;
}

static uint32_t directory_index(struct rpm_file *file, struct names *directories, const char *path)
{
	const char *directory = text_format(file->pool, "%s%.*s", file->is_source ? "" : "/",
					    (int)(path_name(path) - path), path);
	uint32_t index = 0;

	while (index < directories->count && !text_equal(directories->items[index], directory))
		index++;
	if (index == directories->count) {
		names_add(file->pool, directories, directory);
		rpm_add_text(file, RPMTAG_DIRNAMES, directory);
	}
	return index;
}

static void put_members(struct rpm_file *file, time_t time)
{
	struct names directories = { 0 };
	uint32_t inode = 0, total = 0;

	FOR_EACH(member, file->members) {
		uint16_t mode = (uint16_t)member->mode, device = 0;

		rpm_add_number(file, RPMTAG_DIRINDEXES,
			       directory_index(file, &directories, member->path));
		rpm_add_text(file, RPMTAG_BASENAMES, path_name(member->path));
		rpm_add_number(file, RPMTAG_FILESIZES, (uint32_t)member->content.size);
		put(file, RPMTAG_FILEMODES, RPM_INT16_TYPE, &mode);
		put(file, RPMTAG_FILERDEVS, RPM_INT16_TYPE, &device);
		rpm_add_number(file, RPMTAG_FILEMTIMES, (uint32_t)time);
		rpm_add_text(file, RPMTAG_FILEDIGESTS,
			     S_ISREG(mode) ? digest_of(file->pool, member->content) : "");
		rpm_add_text(file, RPMTAG_FILELINKTOS, S_ISLNK(mode) ? member->content.data : "");
		rpm_add_number(file, RPMTAG_FILEFLAGS, flags_of(file, member));
		rpm_add_text(file, RPMTAG_FILEUSERNAME, "root");
		rpm_add_text(file, RPMTAG_FILEGROUPNAME, "root");
		rpm_add_number(file, RPMTAG_FILEVERIFYFLAGS, UINT32_MAX);
		rpm_add_number(file, RPMTAG_FILEDEVICES, 1);
		rpm_add_number(file, RPMTAG_FILEINODES, ++inode);
		rpm_add_text(file, RPMTAG_FILELANGS, "");
		total += (uint32_t)member->content.size;
	}
	rpm_add_number(file, RPMTAG_FILEDIGESTALGO, PGPHASHALGO_SHA256);
	rpm_add_number(file, RPMTAG_SIZE, total);
}

static void require_feature(struct rpm_file *file, const char *feature, const char *since)
{
	LIST_ADD(file->pool, file->requirements,
		 { text_format(file->pool, "rpmlib(%s)", feature),
		   RPMSENSE_RPMLIB | RPMSENSE_LESS | RPMSENSE_EQUAL, since });
}

static void put_relations(struct rpm_file *file)
{
	require_feature(file, "CompressedFileNames", "3.0.4-1");
	require_feature(file, "FileDigests", "4.6.0-1");
	if (!file->is_source)
		require_feature(file, "PayloadFilesHavePrefix", "4.0-1");
	if (file->compression == COMPRESSION_XZ)
		require_feature(file, "PayloadIsXz", "5.2-1");
	if (strchr(file->version, '~'))
		require_feature(file, "TildeInVersions", "4.10.0-1");
	LIST_ADD(file->pool, file->provisions, { file->name, RPMSENSE_EQUAL, full_version(file) });
	FOR_EACH(relation, file->requirements) {
		rpm_add_text(file, RPMTAG_REQUIRENAME, relation->name);
		rpm_add_number(file, RPMTAG_REQUIREFLAGS, relation->flags);
		rpm_add_text(file, RPMTAG_REQUIREVERSION, relation->version);
	}
	FOR_EACH(relation, file->provisions) {
		rpm_add_text(file, RPMTAG_PROVIDENAME, relation->name);
		rpm_add_number(file, RPMTAG_PROVIDEFLAGS, relation->flags);
		rpm_add_text(file, RPMTAG_PROVIDEVERSION, relation->version);
	}
}

static void put_payload(struct rpm_file *file, enum compression compression, struct bytes payload)
{
	rpm_put_text(file, RPMTAG_PAYLOADFORMAT, "cpio");
	rpm_put_text(file, RPMTAG_PAYLOADCOMPRESSOR, compression == COMPRESSION_XZ ? "xz" : "gzip");
	rpm_put_text(file, RPMTAG_PAYLOADFLAGS, "6");
	rpm_add_text(file, RPM_TAG_PAYLOAD_DIGEST, digest_of(file->pool, payload));
	rpm_add_number(file, RPM_TAG_PAYLOAD_DIGEST_ALGORITHM, PGPHASHALGO_SHA256);
}

static bool export_header(struct rpm_file *file, rpmTagVal region, struct bytes *stored,
			  struct error *err)
{
	if (file->refused || !rpm_header_export(file->pool, file->header, region, stored))
		return fail(err, "report this as a bug", "librpm refuses the header of %s",
			    file->name);
	return true;
}

bool rpm_file_finish(struct rpm_file *file, struct bytes *bytes, struct error *err)
{
	struct pool *pool = file->pool;
	const char *title = text_format(pool, "%s-%s", file->name, full_version(file));
	struct rpm_frame frame = { .lead = rpm_frame_lead(pool, title, file->is_source) };
	struct rpm_file signature = rpm_file_begin(pool);
	struct bytes archive;

	file->members = members_sorted(pool, file->members);
	if (!bundle_write(pool, BUNDLE_CPIO, file->is_source ? "" : "./", file->members, file->time,
			  &archive, err) ||
	    !bundle_compress(pool, file->compression, archive, &frame.payload, err))
		return false;
	put_identity(file);
	put_members(file, file->time);
	put_relations(file);
	put_payload(file, file->compression, frame.payload);
	if (!export_header(file, RPMTAG_HEADERIMMUTABLE, &frame.header, err))
		return false;

	signature.name = file->name;
	rpm_put_text(&signature, RPMSIGTAG_SHA256, digest_of(pool, frame.header));
	rpm_add_number(&signature, RPMSIGTAG_SIZE,
		       (uint32_t)(frame.header.size + frame.payload.size));
	rpm_add_number(&signature, RPMSIGTAG_PAYLOADSIZE, (uint32_t)archive.size);
	if (!export_header(&signature, RPMTAG_HEADERSIGNATURES, &frame.signatures, err))
		return false;
	*bytes = rpm_frame_join(pool, &frame);
	return true;
}
