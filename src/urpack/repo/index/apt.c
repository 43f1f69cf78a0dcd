/*
 * apt's repository. InRelease holds its own signature and names each index by its hash, so one
 * rename moves a client from one whole state to the next. Release and Release.gpg are for mirror
 * tools: apt asks for them only where there is no InRelease.
 */
#include <time.h>

#include "lib/base/path.h"
#include "urpack/archive/bundle.h"
#include "urpack/io/digest.h"
#include "urpack/repo/index/indexes.h"

/* A channel, as apt knows it. */
struct suite {
	struct indexes *indexes;
	const struct channel *channel;
	const char *name;
	struct names architectures;
	struct buffer sums; /* of its indexes, for the release file */
};

/* Withdrawn files count too: apt fails when an index that it has used is gone. */
static struct names architectures(const struct indexes *indexes)
{
	struct names found = { 0 };

	names_add(indexes->pool, &found, "amd64");
	FOR_EACH(entry, indexes->listing->entries)
		if (entry->kind == ENTRY_DEB && !text_equal(entry->arch, "all"))
			names_add_once(indexes->pool, &found, entry->arch);
	return names_sorted(indexes->pool, found);
}

static void add_file(const struct suite *suite, const char *path, struct bytes content)
{
	indexes_add(suite->indexes,
		    text_format(suite->indexes->pool, "dists/%s/%s", suite->name, path), content);
}

static void add_by_hash(struct suite *suite, const char *path, struct bytes content)
{
	struct pool *pool = suite->indexes->pool;
	const char *sha256 = digest_of(pool, content);

	add_file(suite, text_format(pool, "%s/by-hash/SHA256/%s", path_parent(pool, path), sha256),
		 content);
	add_file(suite, path, content);
	buffer_format(&suite->sums, "\n %s %zu %s", sha256, content.size, path);
}

static bool add_index(struct suite *suite, const char *path, const char *arch, struct error *err)
{
	struct pool *pool = suite->indexes->pool;
	struct buffer index = { .pool = pool };
	bool takes_all = !text_equal(arch, "source");
	struct bytes compressed;

	FOR_EACH(entry, suite->channel->entries)
		if (text_equal(entry->arch, arch) || (takes_all && text_equal(entry->arch, "all")))
			buffer_format(&index, "%s\n", entry->control);
	if (!bundle_compress(pool, COMPRESSION_GZIP, buffer_bytes(&index), &compressed, err))
		return false;
	add_by_hash(suite, path, buffer_bytes(&index));
	add_by_hash(suite, text_format(pool, "%s.gz", path), compressed);
	return true;
}

static bool add_signatures(const struct suite *suite, struct bytes release, struct error *err)
{
	const struct signer *signer = suite->indexes->signer;
	struct pool *pool = suite->indexes->pool;
	struct bytes inline_signed, detached;

	if (!signer_sign(pool, signer, BY_ALL_KEYS, GPG_INLINE, release, &inline_signed, err) ||
	    !signer_sign(pool, signer, BY_ALL_KEYS, GPG_DETACHED, release, &detached, err))
		return false;
	add_file(suite, "InRelease", inline_signed);
	add_file(suite, "Release.gpg", detached);
	return true;
}

static bool add_release(const struct suite *suite, struct error *err)
{
	const struct indexes *indexes = suite->indexes;
	char date[64];
	struct tm parts;
	const struct template_value values[] = {
		{ "NAME", indexes->listing->name, NULL },
		{ "SUITE", suite->name, NULL },
		{ "DATE", date, NULL },
		{ "ARCHITECTURES", names_join(indexes->pool, suite->architectures, " "), NULL },
		{ "SUMS", buffer_text(&suite->sums), escape_nothing },
		{ 0 },
	};
	const char *text;

	strftime(date, sizeof(date), "%a, %d %b %Y %H:%M:%S UTC", gmtime_r(&indexes->date, &parts));
	if (!indexes_fill(indexes->pool, "Release", escape_line, values, &text, err))
		return false;

	if (indexes->signer && !add_signatures(suite, text_bytes(text), err))
		return false;
	add_file(suite, "Release", text_bytes(text));
	return true;
}

static bool add_indexes(struct suite *suite, struct error *err)
{
	struct indexes *indexes = suite->indexes;
	struct index_set set = reuse_begin(indexes, suite->channel->file, suite->channel->entries,
					   names_join(indexes->pool, suite->architectures, " "));

	if (reuse_try(indexes, &set))
		return true;
	FOR_EACH(arch, suite->architectures)
		if (!add_index(suite, text_format(indexes->pool, "main/binary-%s/Packages", *arch),
			       *arch, err))
			return false;
	if (!add_index(suite, "main/source/Sources", "source", err) || !add_release(suite, err))
		return false;
	reuse_note(indexes, &set);
	return true;
}

bool apt_add(struct indexes *indexes, struct error *err)
{
	FOR_EACH(channel, indexes->channels) {
		if (channel->kind != ENTRY_DEB)
			continue;

		struct suite suite = {
			.indexes = indexes,
			.channel = channel,
			.name = channel->place,
			.architectures = architectures(indexes),
			.sums.pool = indexes->pool,
		};

		if (!add_indexes(&suite, err))
			return false;
	}
	return true;
}
