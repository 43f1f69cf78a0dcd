#include "urpack/update/update.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "urpack/builder/source/source.h"

#define NUMBER "[0-9]{1,6}"
#define PREFIX "refs/tags/"
#define PEELED "^{}"

const char *tag_series(struct pool *pool, const char *name)
{
	return name ? text_capture(pool, name, "^v?(" NUMBER "\\." NUMBER ")\\." NUMBER "$") : NULL;
}

int tag_compare(const char *one, const char *other)
{
	return version_compare(one + (*one == 'v'), other + (*other == 'v'));
}

const struct tag *tags_find(struct tags tags, const char *name)
{
	for (size_t i = tags.count; i-- > 0;)
		if (text_equal(tags.items[i].name, name))
			return &tags.items[i];
	return NULL;
}

const struct tag *tags_newest(struct tags tags, const char *series)
{
	AUTO_POOL struct pool pool = { 0 };

	for (size_t i = tags.count; series && i-- > 0;) {
		const char *own = tag_series(&pool, tags.items[i].name);

		if (!own)
			break;
		if (text_equal(own, series))
			return &tags.items[i];
	}
	return NULL;
}

static int by_tag_version(const void *one, const void *other)
{
	const struct tag *first = one, *second = other;
	int order = tag_compare(first->name, second->name);

	return order ? order : strcmp(first->name, second->name);
}

/* A line is an id and a name. An annotated tag has a second line, with the id of its commit. */
static struct tags parse(struct pool *pool, const char *git, const char *listing)
{
	struct names lines = names_split(pool, listing, "\n");
	struct tags releases = { 0 }, all = { 0 };
	struct tag *last = NULL;

	FOR_EACH(line, lines) {
		const char *name = strstr(*line, "\t" PREFIX);

		if (!name)
			continue;

		struct tag tag = { name + strlen("\t" PREFIX),
				   pool_copy(pool, *line, (size_t)(name - *line)), git };

		if (last && text_equal(tag.name, text_format(pool, "%s" PEELED, last->name)))
			last->commit = tag.commit;
		else if (tag_series(pool, tag.name))
			last = LIST_ADD(pool, releases, tag);
		else
			last = LIST_ADD(pool, all, tag);
	}
	if (releases.count)
		qsort(releases.items, releases.count, sizeof(struct tag), by_tag_version);
	FOR_EACH(tag, releases)
		LIST_ADD(pool, all, *tag);
	return all;
}

static bool ask(struct pool *pool, const char *git, const char **listing, struct error *err)
{
	const char *directory = NULL;

	if (!path_program(pool, "git"))
		return fail(err, "install git", "only git can ask a server for its tags");
	if (!directory_temporary(pool, "update", &directory, err))
		return false;
	log_step("asking %s for its tags", url_public(pool, git));
	if (git_list_tags(pool, git, directory, listing, err))
		return true;
	return fail(err,
		    "check the address and the proxy; a mirror can be named as the source's "
		    "\"git\" in the manifest",
		    "cannot list the tags of %s: %s", url_public(pool, git), err->cause);
}

bool tags_get(struct pool *pool, struct tag_listings *listings, const char *git, struct tags *tags,
	      struct error *err)
{
	const char *listing = NULL;

	FOR_EACH(known, *listings) {
		if (text_equal(known->git, git)) {
			*tags = known->tags;
			return true;
		}
	}
	if (!ask(pool, git, &listing, err))
		return false;
	*tags = parse(pool, git, listing);
	LIST_ADD(pool, *listings, { git, *tags });
	return tags->count || fail(err, "check the address; a mirror must copy the tags too",
				   "%s has no tags", url_public(pool, git));
}
