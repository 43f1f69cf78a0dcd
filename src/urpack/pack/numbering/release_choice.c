#include "urpack/pack/numbering/release_choice.h"

#include "lib/base/asset.h"
#include "lib/base/digest.h"
#include "lib/base/text.h"
#include "lib/model/provenance.h"
#include "urpack/pack/numbering/changes.h"
#include "urpack/pack/numbering/published.h"

static void add_templates(struct digest *digest)
{
	for (const struct asset *asset = assets; asset->path; asset++)
		if (text_starts(asset->path, "src/hooks/") ||
		    text_starts(asset->path, "src/urpack/pack/") ||
		    text_starts(asset->path, "specs/hooks/"))
			digest_add_field(digest, asset->content.data);
}

/*
 * The library, its source, and all that is put around it. Not the time, the compression, the way by
 * which the source came or the tools: a newer CMake that gives the same library changes nothing.
 */
static const char *fingerprint_of(struct pool *pool, const struct package *package)
{
	const struct package_settings *settings = package->settings;
	struct artifact artifact = *package->artifact;
	struct digest *digest = digest_begin(pool);

	artifact.toolchain = NULL;
	if (artifact.source)
		artifact.source = json_keep(
			pool,
			json_pack("{sO* sO* sO*}", "tag", json_object_get(artifact.source, "tag"),
				  "commit", json_object_get(artifact.source, "commit"), "tree",
				  json_object_get(artifact.source, "tree_sha256")));

	const char *const fields[] = {
		json_format(pool, json_keep(pool, artifact_provenance(&artifact))),
		package->id.version,
		package->description,
		package->licence.text,
		package->url,
		settings->maintainer,
		settings->vendor,
		names_join(pool, settings->oneapi_roots, "\n"),
		artifact.item.release->umf_version,
	};

	for (size_t i = 0; i < COUNT(fields); i++)
		digest_add_field(digest, fields[i]);
	FOR_EACH(entry, artifact.item.changelog)
		digest_add_field(digest,
				 text_format(pool, "%lld %s", (long long)entry->date, entry->text));
	add_templates(digest);
	return digest_end(pool, digest);
}

bool release_choose(struct pool *pool, struct entries published, struct package *package)
{
	const struct package_identity *id = &package->id;
	struct release_records history = published_history(pool, published, id), changelog = { 0 };
	const char *fingerprint = fingerprint_of(pool, package);

	if (published_is_current(published, history, id, fingerprint)) {
		package_set_changelog(package, history);
		return true;
	}

	struct release_record record = {
		.name = id->name,
		.version = id->version,
		.release = published_next_release(pool, published, id),
		.arch = id->arch->name,
		.glibc = package->artifact->floors.glibc,
		.fingerprint = fingerprint,
		.library = package->artifact->sha256,
	};

	changes_describe(pool, package->artifact, history.items, package->options.epoch, &record);
	LIST_ADD(pool, changelog, record);
	FOR_EACH(earlier, history)
		LIST_ADD(pool, changelog, *earlier);
	package_set_changelog(package, changelog);
	return false;
}
