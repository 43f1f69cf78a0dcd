#include "urpack/pack/sbom.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/version.h"
#include "urpack/io/digest.h"
#include "urpack/pack/numbering/changes.h"

#define UNKNOWN "NOASSERTION"
#define PACKAGE_ID "SPDXRef-package"
#define LIBRARY_ID "SPDXRef-library"

/* Not as one of SPDX's files: those must have a SHA-1, which FIPS systems may not compute. */
static json_t *add_component(json_t *document, const char *id, const char *name,
			     const char *purpose)
{
	json_t *component = json_pack("{ss so ss ss sb}", "SPDXID", id, "name", json_text(name),
				      "primaryPackagePurpose", purpose, "downloadLocation", UNKNOWN,
				      "filesAnalyzed", false);

	json_array_append_new(json_object_get(document, "packages"), component);
	return component;
}

static void set_text(json_t *component, const char *key, const char *text)
{
	if (text)
		json_object_set_new(component, key, json_text(text));
}

static void set_checksum(json_t *component, const char *sha256)
{
	if (sha256)
		json_object_set_new(
			component, "checksums",
			json_pack("[{ss ss}]", "algorithm", "SHA256", "checksumValue", sha256));
}

static void relate(json_t *document, const char *from, const char *type, const char *to)
{
	json_array_append_new(json_object_get(document, "relationships"),
			      json_pack("{ss ss ss}", "spdxElementId", from, "relationshipType",
					type, "relatedSpdxElement", to));
}

static void add_package(struct pool *pool, json_t *document, const struct package *package)
{
	json_t *component = add_component(document, PACKAGE_ID, package->id.name, "INSTALL");

	set_text(component, "versionInfo", package_full_version(pool, package));
	set_text(component, "supplier",
		 text_format(pool, "Organization: %s", package->settings->vendor));
	set_text(component, "summary", package->summary);
	set_text(component, "licenseDeclared", package->licence.package);
	relate(document, "SPDXRef-DOCUMENT", "DESCRIBES", PACKAGE_ID);
}

static void add_library(struct pool *pool, json_t *document, const struct package *package)
{
	const struct artifact *artifact = package->artifact;
	json_t *component = add_component(document, LIBRARY_ID, artifact->soname, "LIBRARY");

	set_text(component, "packageFileName", artifact->file_name);
	set_text(component, "versionInfo", strstr(artifact->file_name, ".so.") + strlen(".so."));
	set_text(component, "licenseDeclared", package->licence.library);
	set_checksum(component, artifact->sha256);
	relate(document, PACKAGE_ID, "CONTAINS", LIBRARY_ID);
	for (size_t i = 0; i < artifact->needed.count; i++) {
		const char *id = text_format(pool, "SPDXRef-needed-%zu", i + 1);

		add_component(document, id, artifact->needed.items[i], "LIBRARY");
		relate(document, LIBRARY_ID, "DYNAMIC_LINK", id);
	}
}

static void add_source(struct pool *pool, json_t *document, const struct package *package)
{
	const json_t *source = package->artifact->source;
	const char *url = json_get_text(source, "url"), *tag = json_get_text(source, "tag");
	const char *commit = json_get_text(source, "commit");
	json_t *component = add_component(document, "SPDXRef-source", "unified-runtime", "SOURCE");

	set_text(component, "versionInfo", tag ? tag : commit);
	set_text(component, "licenseDeclared", package->licence.library);
	if (commit)
		set_text(component, "sourceInfo", text_format(pool, "git commit %s", commit));
	/* SPDX takes only an address on a public host; provenance.json has any other. */
	if (url && text_matches(url, "^https?://([a-z0-9]+[-.])+[a-z]{2,5}/[!-~]*$"))
		set_text(component, "downloadLocation", url);
	set_checksum(component, json_get_text(source, "sha256"));
	relate(document, LIBRARY_ID, "GENERATED_FROM", "SPDXRef-source");
}

/* Unique to the content, as SPDX asks, and yet the same for the same build. */
static const char *namespace_of(struct pool *pool, const json_t *document)
{
	const char *hash = digest_of(pool, text_bytes(json_format(pool, document)));

	return text_format(pool, "urn:uuid:%.8s-%.4s-8%.3s-8%.3s-%.12s", hash, hash + 8, hash + 12,
			   hash + 15, hash + 18);
}

const char *sbom_write(struct pool *pool, const struct package *package)
{
	json_t *document = json_keep(
		pool, json_pack("{ss ss ss ss s{ss s[s]} s[] s[]}", "spdxVersion", "SPDX-2.3",
				"dataLicense", "CC0-1.0", "SPDXID", "SPDXRef-DOCUMENT", "name",
				package->id.name, "creationInfo", "created",
				changes_date(pool, package->time, "%Y-%m-%dT%H:%M:%SZ"), "creators",
				"Tool: urpack-" URPACK_VERSION, "packages", "relationships"));

	add_package(pool, document, package);
	add_library(pool, document, package);
	if (package->artifact->source)
		add_source(pool, document, package);
	if (text_starts(package->licence.library, "LicenseRef-"))
		json_object_set_new(document, "hasExtractedLicensingInfos",
				    json_pack("[{ss so}]", "licenseId", package->licence.library,
					      "extractedText", json_text(package->licence.text)));
	set_text(document, "documentNamespace", namespace_of(pool, document));
	return json_format(pool, document);
}
