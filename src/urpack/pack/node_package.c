#include "urpack/pack/node_package.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/text.h"
#include "lib/model/version.h"
#include "urpack/io/digest.h"
#include "urpack/pack/numbering/changes.h"

struct package_identity node_package_pattern(struct pool *pool,
					     const struct package_identity *adapter)
{
	return (struct package_identity){
		.name = NODE_PROGRAM,
		.stem = NODE_PROGRAM,
		.oneapi_version = "",
		.version = URPACK_VERSION ".*",
		.release = text_format(pool, "1%s", package_distribution(adapter->release)),
		.arch = adapter->arch,
	};
}

/* "0.3.0.2.4f9c21ab" is the site's second package of urpack 0.3.0, with that hash. */
static void set_version(struct package *package, const char *version)
{
	package->id.version = package->changelog.items[0].version = version;
}

static bool is_of_this_urpack(const struct entry *entry)
{
	return text_equal(entry->name, NODE_PROGRAM) &&
	       text_starts(entry->version, URPACK_VERSION ".");
}

/* A build that runs on older systems must keep the highest version, or they could not upgrade. */
static bool serves_older_systems(struct pool *pool, const struct entry *entry,
				 const struct release_record *ours)
{
	struct release_record theirs;

	if (entry->withdrawn || !record_read(pool, entry->release, &theirs))
		return false;
	if (!text_equal(theirs.release, ours->release) || !text_equal(theirs.arch, ours->arch))
		return false;
	return theirs.glibc && ours->glibc && version_compare(theirs.glibc, ours->glibc) < 0;
}

static enum node_status choose_version(struct pool *pool, const struct format *format,
				       struct entries published, const char *hash,
				       struct package *package)
{
	const char *suffix = text_format(pool, ".%s", format->name);
	const char *end = text_format(pool, ".%s-%s", hash, package->id.release);
	unsigned long highest = 0;
	bool is_superseded = false;

	FOR_EACH(entry, published) {
		if (!is_of_this_urpack(entry) || !text_ends(entry->path, suffix))
			continue;

		unsigned long number =
			strtoul(entry->version + strlen(URPACK_VERSION "."), NULL, 10);

		if (text_ends(entry->version, end)) {
			set_version(package,
				    text_format(pool, URPACK_VERSION ".%lu.%s", number, hash));
			return NODE_PUBLISHED;
		}
		is_superseded |= serves_older_systems(pool, entry, package->changelog.items);
		if (number > highest)
			highest = number;
	}
	set_version(package, text_format(pool, URPACK_VERSION ".%lu.%s", highest + 1, hash));
	return is_superseded ? NODE_SUPERSEDED : NODE_NEW;
}

bool node_package_describe(struct pool *pool, const struct package *adapter,
			   const struct format *format, struct entries published,
			   struct package *package, enum node_status *status, struct error *err)
{
	struct package_identity id = node_package_pattern(pool, &adapter->id);
	struct release_records changelog = { 0 };
	struct dependencies libraries;
	struct bytes unnumbered;

	if (!node_program_dependencies(pool, adapter->options.node_program, &libraries, err))
		return false;

	/* Not SOURCE_DATE_EPOCH, which would make a new package of the same program every week. */
	struct release_record record = {
		.name = NODE_PROGRAM,
		.release = id.release,
		.arch = adapter->id.arch->name,
		.glibc = libraries.floors.glibc,
		.time = changes_urpack_day(),
		.date = changes_urpack_day(),
	};

	names_add(pool, &record.changes, "Take doctor and flags from urpack " URPACK_VERSION ".");
	LIST_ADD(pool, changelog, record);
	*package = (struct package){
		.id = id,
		.options = adapter->options,
		.settings = adapter->settings,
		.summary = "Diagnose SYCL on GPUs, and print the flags that compile for them",
		.description =
			text_trim(pool, asset_text("src/urpack/pack/templates/description-node")),
		.url = adapter->url,
		.licence = { .text = node_licence_text(pool), .package = "Apache-2.0 AND MIT" },
	};
	package_set_changelog(package, changelog);
	set_version(package, URPACK_VERSION);
	if (!format->write(pool, package, &unnumbered, err))
		return false;
	*status = choose_version(pool, format, published,
				 text_format(pool, "%.8s", digest_of(pool, unnumbered)), package);
	return true;
}
