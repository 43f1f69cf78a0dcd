#include "node/place/ownership.h"

#include <elf.h>
#include <string.h>

#include "lib/base/sha256.h"
#include "lib/base/text.h"
#include "lib/model/package_version.h"

const char *ownership_aside_name(const struct libdir *libdir, const char *name)
{
	return text_format(libdir->pool, "%saside.%s", libdir->hidden, name);
}

static void claim(struct ownership *ownership, const char *name, const char *sha256)
{
	const struct libdir *libdir = ownership->libdir;

	if (name && text_starts(name, text_format(libdir->pool, "%s.", libdir->soname)))
		LIST_ADD(libdir->pool, ownership->claims, { name, sha256 });
}

bool ownership_read_receipt(const struct libdir *libdir, const struct backend *backend,
			    struct receipt *receipt)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct bytes content;

	if (!folder_map(&scratch, &libdir->folder, receipt_file_name(&scratch, backend), &content))
		return false;

	size_t size = content.size < RECEIPT_SIZE_LIMIT ? content.size : RECEIPT_SIZE_LIMIT;

	return receipt_read(libdir->pool, pool_copy(&scratch, content.data, size), receipt);
}

struct ownership ownership_read(const struct libdir *libdir)
{
	const struct receipt *ours = &libdir->run->profile->receipt;
	struct ownership ownership = { .libdir = libdir, .wanted = *ours };
	struct receipt *found = &ownership.found;

	/* What stands in the place of a file that we set aside is ours, even with the receipt lost.
	 */
	if (folder_has(&libdir->folder, ownership_aside_name(libdir, ours->file_name)))
		claim(&ownership, ours->file_name, ours->sha256);
	if (!folder_has(&libdir->folder, libdir->receipt_name))
		return ownership;
	if (!ownership_read_receipt(libdir, libdir->run->profile->backend, found)) {
		if (!libdir->run->force)
			folder_fail(
				&libdir->folder,
				"cannot understand %s/%s: it is damaged, or from a newer version; "
				"--force overrides it",
				libdir->folder.path, libdir->receipt_name);
		*found = (struct receipt){ .package = ours->package };
		claim(&ownership, ours->file_name, ours->sha256);
		return ownership;
	}
	FOR_EACH(file, found->previous)
		claim(&ownership, file->name, file->sha256);
	claim(&ownership, found->file_name, found->sha256);
	if (!found->start_sha256 && text_equal(found->sha256, ours->sha256))
		found->start_sha256 = ours->start_sha256;
	return ownership;
}

bool ownership_claims(const struct ownership *ownership, const char *name)
{
	FOR_EACH(file, ownership->claims)
		if (text_equal(file->name, name))
			return true;
	return false;
}

/*
 * Whether a file with the wrong hash is still the one that the receipt describes: it starts as that
 * did, or has lost its start, as after a crash or on a full disk. Any other is someone else's.
 */
static bool is_damaged_copy(const struct ownership *ownership, struct bytes content)
{
	static const char zeros[SELFMAG];

	if (content.size < SELFMAG)
		return content.size == 0;
	if (memcmp(content.data, ELFMAG, SELFMAG) != 0)
		return memcmp(content.data, zeros, SELFMAG) == 0;
	return content.size < RECEIPT_START_SIZE ||
	       text_equal(receipt_start_sha256(ownership->libdir->pool, content),
			  ownership->found.start_sha256);
}

/* Most runs find a copy of their own payload, and a comparison is much quicker than a hash. */
static const char *hash_of(const struct libdir *libdir, struct bytes content)
{
	struct placement *run = libdir->run;

	if (content.size && content.size == run->payload.size &&
	    memcmp(content.data, run->payload.data, content.size) == 0 &&
	    placement_payload_is_intact(run))
		return run->payload_sha256;
	return sha256_hex(libdir->pool, content);
}

const char *ownership_hash(const struct ownership *ownership, const char *name)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct bytes content;

	if (!ownership_claims(ownership, name) ||
	    !folder_map(&scratch, &ownership->libdir->folder, name, &content))
		return NULL;

	const char *sha256 = hash_of(ownership->libdir, content);

	FOR_EACH(file, ownership->claims)
		if (text_equal(file->name, name) && text_equal(file->sha256, sha256))
			return sha256;
	if (text_equal(name, ownership->found.file_name) && is_damaged_copy(ownership, content))
		return sha256;
	return NULL;
}

bool ownership_may_replace(const struct ownership *ownership, const char *name)
{
	const struct libdir *libdir = ownership->libdir;
	const struct folder *folder = &libdir->folder;

	if (!folder_has(folder, name))
		return true;
	if (text_equal(name, libdir->link_name))
		return folder_links_to(folder, name, libdir->soname);
	if (!text_equal(name, libdir->soname))
		return ownership_hash(ownership, name) != NULL;

	const char *target = folder_link(folder, name);

	if (!ownership_claims(ownership, target) &&
	    !text_equal(target, ownership->wanted.file_name))
		return false;
	return !folder_has(folder, target) || ownership_hash(ownership, target);
}

bool ownership_has_newer_build(const struct ownership *ownership)
{
	const struct placement *run = ownership->libdir->run;
	const struct receipt *ours = &run->profile->receipt, *found = &ownership->found;

	if (run->force || !found->version || !found->sha256 || !found->oneapi_version ||
	    !text_equal(found->package, ours->package))
		return false;
	return package_version_compare(found->version, ours->version) > 0 &&
	       text_equal(ownership_hash(ownership, found->file_name), found->sha256);
}

const char *ownership_wheel(const struct ownership *ownership)
{
	const struct libdir *libdir = ownership->libdir;

	if (ownership_may_replace(ownership, libdir->soname))
		return NULL;
	return oneapi_adapter_wheel(libdir->pool, libdir->run->system_root, &libdir->oneapi,
				    libdir->run->profile->backend);
}
