#include "urpack/repo/index/repodata.h"

#include <string.h>

#include "lib/archive/bundle_reader.h"
#include "lib/base/digest.h"
#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/host/system.h"

#define PACKAGE_LIST "pkglist"

enum {
	INDEX_SIZE_LIMIT = 1 << 30,
	INDEX_COUNT = 3 /* primary, filelists and other */
};

static bool run_createrepo(struct pool *pool, const char *top, const char *package_url,
			   struct error *err)
{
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
	/* dnf refuses an index that is dated before the one that it has. */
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

bool repodata_make(const struct indexes *indexes, struct entries rpms, const char *top,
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
	    !run_createrepo(pool, top, package_url, err) ||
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
