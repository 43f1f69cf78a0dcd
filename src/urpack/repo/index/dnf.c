/*
 * The repository of dnf and zypper. A client fetches repomd.xml and its signature in two requests,
 * and a publish between them would pair the wrong two. So the .repo file names a mirror list, whose
 * first line is a snapshot that never changes. Its second line is the top of the site, with the
 * packages and an ordinary repodata/ for tools that take only a base address. That one is the main
 * channel; a distribution has only snapshots.
 */
#include "lib/base/digest.h"
#include "lib/base/path.h"
#include "urpack/repo/index/repodata.h"
#include "urpack/repo/index/reuse.h"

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
	const char *name = indexes->listing->name, *url = indexes->base_url, *text;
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

	if (!indexes_fill(pool, "dnf.repo", escape_line, values, &text, err))
		return false;
	indexes_add(indexes, channel->file, text_bytes(text));
	return true;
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
