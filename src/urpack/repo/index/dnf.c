/*
 * The repository of dnf and zypper. A client fetches repomd.xml and its signature in two requests,
 * and a publish between them would pair the wrong two. So the .repo file names a mirror list, whose
 * first line is a snapshot that never changes. Its second line is the top of the site, with the
 * packages and an ordinary repodata/ for tools that take only a base address. That one is the main
 * channel; a distribution has only snapshots.
 */
#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/host/system.h"
#include "urpack/archive/bundle_reader.h"
#include "urpack/io/digest.h"
#include "urpack/repo/index/indexes.h"

struct repodata {
	struct index_files indexes; /* named after their hashes */
	struct index_files repomd; /* repomd.xml first, then its signature and the keys */
};

#define PACKAGE_LIST "pkglist"

enum {
	INDEX_SIZE_LIMIT = 1 << 30,
	INDEX_COUNT = 3 /* primary, filelists and other */
};

static bool run_createrepo(const struct indexes *indexes, const char *top, const char *package_url,
			   struct error *err)
{
	struct pool *pool = indexes->pool;
	struct process process = { .directory = top };
	enum system_family family = system_family(NULL);
	struct names wanted = { 0 };

	names_add(pool, &wanted, family == SYSTEM_DEBIAN ? "createrepo-c" : "createrepo_c");
	if (!path_program(pool, "createrepo_c"))
		return fail(err, system_install_command(pool, family, wanted),
			    "createrepo_c is not installed");
	/* gzip, because newer versions would choose zstd, which older clients do not read. */
	names_add_all(pool, &process.argv, "createrepo_c", "--quiet", "--no-database",
		      "--checksum=sha256", "--unique-md-filenames", "--general-compress-type=gz",
		      "--error-exit-val", "--pkglist=" PACKAGE_LIST, ".", NULL);
	if (package_url)
		names_add_all(pool, &process.argv, "--baseurl", package_url, NULL);
	/* The date is ours alone to choose. */
	names_add_all(pool, &process.argv, "--set-timestamp-to-revision",
		      text_format(pool, "--revision=%lld", (long long)indexes->date), NULL);
	names_add(pool, &process.environment, "SOURCE_DATE_EPOCH");
	return process_check(pool, &process, NULL, err);
}

static bool index_is_whole(const struct index_file *index, const char *repomd, size_t packages)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *xml = bundle_gunzip(&pool, index->content);

	if (!xml || !strstr(repomd, text_format(&pool, "href=\"%s\"", index->path)) ||
	    !text_starts(path_name(index->path), digest_of(&pool, index->content)) ||
	    !strstr(xml, text_format(&pool, " packages=\"%zu\"", packages)))
		return false;
	for (const char *at; (at = strstr(xml, "</package>")); xml = at + 1)
		packages--;
	return packages == 0 && text_matches(xml, "</(metadata|filelists|otherdata)>\n?$");
}

/* createrepo_c exits with 0 after some failed writes, and what it left must not be signed. */
static bool is_whole(const struct repodata *made, size_t packages)
{
	const char *repomd = made->repomd.items[0].content.data;

	FOR_EACH(index, made->indexes)
		if (!index_is_whole(index, repomd, packages))
			return false;
	return made->indexes.count >= INDEX_COUNT && text_starts(repomd, "<?xml") &&
	       text_matches(repomd, "</repomd>\n?$");
}

static bool sign_repomd(const struct indexes *indexes, struct index_files *repomd,
			struct error *err)
{
	struct index_file signature = { .path = "repodata/repomd.xml.asc" };

	if (!signer_sign(indexes->pool, indexes->signer, SIGNATURE_DETACHED,
			 repomd->items[0].content, &signature.content, err))
		return false;
	LIST_ADD(indexes->pool, *repomd, signature);
	LIST_ADD(indexes->pool, *repomd,
		 (struct index_file){ "repodata/repomd.xml.key", indexes->public_keys });
	return true;
}

/*
 * Indexes `rpms`, which lie below the private directory `top` as they do in the site. With a
 * `package_url`, the index gives it as the place of each package.
 */
static bool repodata_make(const struct indexes *indexes, struct entries rpms, const char *top,
			  const char *package_url, struct repodata *made, struct error *err)
{
	struct pool *pool = indexes->pool;
	const char *directory = path_join(pool, top, "repodata");
	struct buffer list = { .pool = pool };
	struct names names;

	*made = (struct repodata){ 0 };
	FOR_EACH(rpm, rpms)
		buffer_format(&list, "%s\n", rpm->path);
	if (!file_write(path_join(pool, top, PACKAGE_LIST), 0644, buffer_bytes(&list), err) ||
	    !run_createrepo(indexes, top, package_url, err) ||
	    !directory_list(pool, directory, &names, err))
		return false;
	FOR_EACH(name, names) {
		struct index_file file = { .path = path_join(pool, "repodata", *name) };
		struct index_files *list =
			text_equal(*name, "repomd.xml") ? &made->repomd : &made->indexes;

		if (!file_read(pool, path_join(pool, top, file.path), INDEX_SIZE_LIMIT,
			       &file.content, err))
			return false;
		LIST_ADD(pool, *list, file);
	}
	if (!made->repomd.items || !is_whole(made, rpms.count))
		return fail(err, "check the space and the permissions there",
			    "createrepo_c left incomplete indexes in %s", directory);
	return directory_remove(directory, err) &&
	       (!indexes->signer || sign_repomd(indexes, &made->repomd, err));
}

/* NULL when clients can do without, as those of the main channel on a shared file system do. */
static const char *mirror_list_of(const struct indexes *indexes, const struct channel *channel)
{
	if (channel->distribution)
		return text_format(indexes->pool, "mirrorlist-%s", channel->distribution);
	return text_starts(indexes->base_url, "file:") ? NULL : "mirrorlist";
}

/*
 * A snapshot holds no packages. dnf goes to the address that its index gives for each. zypper
 * ignores that address, and finds them at the list's second line.
 */
static bool add_snapshot(struct indexes *indexes, const struct channel *channel, const char *top,
			 struct error *err)
{
	struct pool *pool = indexes->pool;
	struct digest *digest = digest_begin(pool);
	const char *base = text_format(pool, "%s/", indexes->base_url);
	struct repodata made;

	if (!repodata_make(indexes, channel->entries, top, base, &made, err))
		return false;
	FOR_EACH(file, made.repomd)
		digest_add(digest, file->content.data, file->content.size);

	const char *snapshot = text_format(pool, "snapshots/%.16s", digest_end(pool, digest));

	FOR_EACH(file, made.indexes)
		indexes_add(indexes, path_join(pool, snapshot, file->path), file->content);
	/* Backwards: with repomd.xml last, a snapshot that a client can see is whole. */
	for (size_t i = made.repomd.count; i-- > 0;)
		indexes_add(indexes, path_join(pool, snapshot, made.repomd.items[i].path),
			    made.repomd.items[i].content);
	indexes_add(indexes, mirror_list_of(indexes, channel),
		    text_bytes(text_format(pool, "%s%s/\n%s\n", base, snapshot, base)));
	return true;
}

static bool add_repo_file(struct indexes *indexes, const struct channel *channel, struct error *err)
{
	struct pool *pool = indexes->pool;
	const char *name = indexes->listing->name, *url = indexes->base_url;
	const char *list = mirror_list_of(indexes, channel);
	const struct template_value values[] = {
		{ "NAME", name, NULL },
		{ "LOCATION",
		  list ? text_format(pool, "mirrorlist=%s/%s", url, list)
		       : text_format(pool, "baseurl=%s/", url),
		  NULL },
		{ "CHECK", indexes->signer ? "1" : "0", NULL },
		{ "KEY", indexes->signer ? text_format(pool, "gpgkey=%s/key.asc", url) : "", NULL },
		{ 0 },
	};

	return indexes_add_filled(indexes, channel->file, "dnf.repo", escape_line, values, err);
}

static bool add_repodata(struct indexes *indexes, const struct channel *channel, const char *top,
			 struct error *err)
{
	struct repodata made;

	if (!repodata_make(indexes, channel->entries, top, NULL, &made, err))
		return false;
	FOR_EACH(file, made.indexes)
		indexes_add(indexes, file->path, file->content);
	indexes->repomd = made.repomd;
	return true;
}

static bool add_indexes(struct indexes *indexes, const struct channel *channel, const char *top,
			struct error *err)
{
	struct index_set set = reuse_begin(indexes, channel->file, channel->entries, NULL);

	if (reuse_try(indexes, &set))
		return true;
	if (!channel->distribution && !add_repodata(indexes, channel, top, err))
		return false;
	if (mirror_list_of(indexes, channel) && !add_snapshot(indexes, channel, top, err))
		return false;
	reuse_note(indexes, &set);
	return true;
}

bool dnf_add(struct indexes *indexes, const char *packages_parent, struct error *err)
{
	FOR_EACH(channel, indexes->channels) {
		if (channel->kind != ENTRY_RPM)
			continue;
		if (!add_indexes(indexes, channel, packages_parent, err) ||
		    !add_repo_file(indexes, channel, err))
			return false;
	}
	return true;
}
