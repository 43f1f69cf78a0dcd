#include "urpack/pack/formats/writers.h"

#include <rpm/rpmbase64.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/provenance.h"
#include "lib/model/version.h"
#include "urpack/io/digest.h"
#include "urpack/pack/node_contents.h"
#include "urpack/pack/sbom.h"

enum {
	SHA256_SIZE = 32
};

/* A manylinux tag names a glibc, and also promises a libstdc++. From auditwheel's policies. */
static const struct floors manylinux[] = {
	{ .glibc = "2.17", .glibcxx = "3.4.19", .cxxabi = "1.3.7" },
	{ .glibc = "2.24", .glibcxx = "3.4.22", .cxxabi = "1.3.10" },
	{ .glibc = "2.27", .glibcxx = "3.4.24", .cxxabi = "1.3.11" },
	{ .glibc = "2.31", .glibcxx = "3.4.28", .cxxabi = "1.3.12" },
	{ .glibc = "2.34", .glibcxx = "3.4.29", .cxxabi = "1.3.13" },
	{ .glibc = "2.35", .glibcxx = "3.4.30", .cxxabi = "1.3.13" },
	{ .glibc = "2.39", .glibcxx = "3.4.33", .cxxabi = "1.3.15" },
};

static const char *newer(const char *version, const char *other)
{
	return version_suffices(version, other) ? version : other;
}

/* Where no manylinux tag would be true, the plain one promises nothing. */
static const char *platform_tag(struct pool *pool, const struct package *package)
{
	const char *arch = package->id.arch->name;
	struct dependencies program = { 0 };
	struct error unreadable;

	if (!package->artifact)
		return text_format(pool, "*_%s", arch);
	if (node_program_suits(package) &&
	    !node_program_dependencies(pool, package->options.node_program, &program, &unreadable))
		return text_format(pool, "linux_%s", arch);

	const struct floors *adapter = &package->artifact->floors;

	for (const struct floors *policy = manylinux; policy < manylinux + COUNT(manylinux);
	     policy++) {
		const char *glibc =
			newer(newer(policy->glibc, adapter->glibc), program.floors.glibc);
		struct names numbers = names_split(pool, glibc, ".");

		if (version_suffices(policy->glibcxx, adapter->glibcxx) &&
		    version_suffices(policy->cxxabi, adapter->cxxabi))
			return text_format(pool, "manylinux_%s_%s_%s", numbers.items[0],
					   numbers.items[1], arch);
	}
	return text_format(pool, "linux_%s", arch);
}

/* PEP 440's spelling of "~beta2" is "b2". */
static const char *prerelease(struct pool *pool, const char *version)
{
	const char *word = strchr(version, '~');

	if (!word++)
		return "";

	const char *kind = *word == 'a' ? "a" : *word == 'b' ? "b" : "rc";

	return text_format(pool, "%s%lu", kind,
			   strtoul(word + strcspn(word, ".0123456789"), NULL, 10));
}

/* The package 2026.2.urpack0.3.0-3.el8 is the wheel 2026.2.0.3.0.post3+el8. */
static const char *wheel_version(struct pool *pool, const struct package_identity *id)
{
	const char *distribution = package_distribution(id->release);

	return text_format(pool, "%s." URPACK_VERSION "%s.post%lu%s%s", id->oneapi_version,
			   prerelease(pool, id->version), strtoul(id->release, NULL, 10),
			   *distribution ? "+" : "",
			   text_lower(pool, *distribution ? distribution + 1 : ""));
}

/* All oneAPI releases are one project, so pip keeps one of them in an environment. */
static const char *project_and_version(struct pool *pool, const struct package_identity *id)
{
	return text_format(pool, "%s-%s",
			   names_join(pool, names_split(pool, id->stem, "-_.+"), "_"),
			   wheel_version(pool, id));
}

const char *whl_name(struct pool *pool, const struct package *package)
{
	return text_format(pool, "%s-py3-none-%s", project_and_version(pool, &package->id),
			   platform_tag(pool, package));
}

static const char *metadata(struct pool *pool, const struct package *package)
{
	const struct package_identity *id = &package->id;
	const char *driver = package->artifact->floors.driver;
	struct buffer text = { .pool = pool };

	buffer_format(&text, "Metadata-Version: 2.1\nName: %s\nVersion: %s\nSummary: %s\n",
		      names_join(pool, names_split(pool, id->stem, "-_.+"), "-"),
		      wheel_version(pool, id), package->summary);
	if (package->url)
		buffer_format(&text, "Home-page: %s\n", package->url);
	buffer_format(&text, "Maintainer-email: %s\nLicense: %s\n", package->settings->maintainer,
		      package->licence.package);
	buffer_format(&text, "Description-Content-Type: text/plain\n");
	buffer_format(&text, "Requires-Dist: intel-sycl-rt==%s.*\n\n", id->oneapi_version);
	buffer_format(&text, "Lets the SYCL runtime of this Python environment use %s.\n",
		      package->artifact->item.backend->devices);
	if (driver)
		buffer_format(&text, "To run programs it needs NVIDIA driver %s or newer.\n",
			      driver);
	return buffer_text(&text);
}

/* RECORD spells a hash in the base64 of URLs, with no padding. */
static const char *record_hash(struct pool *pool, struct bytes content)
{
	const char *hex = digest_of(pool, content);
	unsigned char raw[SHA256_SIZE];

	for (size_t i = 0; i < sizeof(raw); i++)
		raw[i] = (unsigned char)strtoul(pool_copy(pool, hex + 2 * i, 2), NULL, 16);

	char *text = rpmBase64Encode(raw, sizeof(raw), 0);

	if (!text)
		abort();
	pool_defer(pool, free, text);
	text[strcspn(text, "=")] = '\0';
	for (char *at = text; (at = strpbrk(at, "+/")); at++)
		*at = *at == '+' ? '-' : '_';
	return text;
}

static void add_dist_info(struct pool *pool, const struct package *package, const char *directory,
			  struct members *members)
{
	const char *const files[][2] = {
		{ "LICENSE", package->licence.text },
		{ PROVENANCE_FILE, package->provenance },
		{ RECORD_FILE, record_write(pool, package->changelog.items) },
		{ "sboms/sbom.spdx.json", sbom_write(pool, package) },
		{ "METADATA", metadata(pool, package) },
		{ "WHEEL", text_format(pool,
				       "Wheel-Version: 1.0\nGenerator: urpack " URPACK_VERSION
				       "\nRoot-Is-Purelib: false\nTag: py3-none-%s\n",
				       platform_tag(pool, package)) },
	};
	const char *path = path_join(pool, directory, "RECORD");
	struct buffer record = { .pool = pool };

	for (size_t i = 0; i < COUNT(files); i++)
		members_add_file(pool, members, path_join(pool, directory, files[i][0]), 0644,
				 text_bytes(files[i][1]));
	FOR_EACH(member, *members)
		buffer_format(&record, "%s,sha256=%s,%zu\n", member->path,
			      record_hash(pool, member->content), member->content.size);
	buffer_format(&record, "%s,,\n", path);
	members_add_file(pool, members, path, 0644, buffer_bytes(&record));
}

/*
 * pip lets two wheels write one file, and removes it with either of them. So the name oneapi-ur
 * belongs to the default backend's wheel, and any other wheel has a copy under its own name.
 */
static void add_node_program(struct pool *pool, const struct package *package,
			     struct members *prefix)
{
	const struct backend *backend = package->artifact->item.backend;
	const char *name = text_format(pool, NODE_PROGRAM "-%s", backend->name);
	struct members tree = { 0 };

	if (backend == default_backend) {
		node_program_add_to_tree(pool, package->options.node_program, prefix);
		return;
	}
	node_program_add_to_tree(pool, package->options.node_program, &tree);
	FOR_EACH(member, tree)
		members_add_file(pool, prefix,
				 text_format(pool, "libexec/%s/%s", name, member->path),
				 member->mode, member->content);

	const char *script = text_format(
		pool, "#!/bin/sh\nexec \"${0%%/*}/../libexec/%s/bin/" NODE_PROGRAM "\" \"$@\"\n",
		name);

	members_add_file(pool, prefix, path_join(pool, "bin", name), 0755, text_bytes(script));
}

bool whl_write(struct pool *pool, const struct package *package, struct bytes *files,
	       struct error *err)
{
	const struct artifact *artifact = package->artifact;
	const char *name = project_and_version(pool, &package->id);
	struct members prefix = { 0 }, members = { 0 };

	if (text_equal(artifact->item.backend->name, "opencl"))
		return fail(err, "leave whl out of --format for this backend",
			    "intel-sycl-rt has its own OpenCL adapter, which pip would overwrite");
	/* A wheel cannot hold links, so the library takes the one name that the loader opens. */
	members_add_file(pool, &prefix, path_join(pool, "lib", artifact->soname), 0755,
			 artifact->library);
	if (node_program_suits(package))
		add_node_program(pool, package, &prefix);
	FOR_EACH(member, prefix)
		LIST_ADD(pool, members,
			 { text_format(pool, "%s.data/data/%s", name, member->path), member->mode,
			   member->content });
	add_dist_info(pool, package, text_format(pool, "%s.dist-info", name), &members);
	return bundle_write(pool, BUNDLE_ZIP, "", members, 0, files, err);
}
