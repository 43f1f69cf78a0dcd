/*
 * The repositories of dnf and zypper. The main channel is the top of the site. A distribution's
 * channel is a directory with its own copy of each package, because mirror tools do not follow a
 * path out of a repository.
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

static bool run_createrepo(const struct indexes *indexes, const char *top, struct error *err)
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

	if (!signer_sign(indexes->pool, indexes->signer, BY_FIRST_KEY, GPG_DETACHED,
			 repomd->items[0].content, &signature.content, err))
		return false;
	LIST_ADD(indexes->pool, *repomd, signature);
	LIST_ADD(indexes->pool, *repomd,
		 { .path = "repodata/repomd.xml.key", .content = indexes->signer->public_text });
	return true;
}

/* Indexes `rpms`, which lie below the private directory `top` as they do in the site. */
static bool repodata_make(const struct indexes *indexes, struct entries rpms, const char *top,
			  struct repodata *made, struct error *err)
{
	struct pool *pool = indexes->pool;
	const char *directory = path_join(pool, top, "repodata");
	struct buffer list = { .pool = pool };
	struct names names;

	*made = (struct repodata){ 0 };
	FOR_EACH(rpm, rpms)
		buffer_format(&list, "%s\n", rpm->path);
	if (!file_write(path_join(pool, top, PACKAGE_LIST), 0644, buffer_bytes(&list), err) ||
	    !run_createrepo(indexes, top, err) || !directory_list(pool, directory, &names, err))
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

static void add_package_copies(struct indexes *indexes, const struct channel *channel)
{
	struct index_set set = reuse_begin(indexes, channel->place, channel->entries, NULL);

	FOR_EACH(rpm, channel->entries)
		LIST_ADD(indexes->pool, indexes->files,
			 { .path = text_format(indexes->pool, "%s%s", channel->place, rpm->path),
			   .copy_of = rpm });
	reuse_note(indexes, &set);
}

static void add_to_channel(struct indexes *indexes, const struct channel *channel,
			   struct index_files files)
{
	FOR_EACH(file, files)
		indexes_add(indexes, text_format(indexes->pool, "%s%s", channel->place, file->path),
			    file->content);
}

static bool add_repodata(struct indexes *indexes, const struct channel *channel, const char *top,
			 struct error *err)
{
	struct index_set set = reuse_begin(indexes, channel->file, channel->entries, NULL);
	struct repodata made;

	if (reuse_try(indexes, &set))
		return true;
	if (!repodata_make(indexes, channel->entries, top, &made, err))
		return false;
	add_to_channel(indexes, channel, made.indexes);
	add_to_channel(indexes, channel, made.repomd);
	reuse_note(indexes, &set);
	return true;
}

bool dnf_add(struct indexes *indexes, const char *packages_parent, struct error *err)
{
	FOR_EACH(channel, indexes->channels) {
		if (channel->kind != ENTRY_RPM)
			continue;
		if (channel->distribution)
			add_package_copies(indexes, channel);
		if (!add_repodata(indexes, channel, packages_parent, err))
			return false;
	}
	return true;
}
