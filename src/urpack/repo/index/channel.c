#include "urpack/repo/index/channel.h"

#include <stdlib.h>
#include <string.h>

#include <rpm/rpmlib.h>

#include "lib/base/text.h"

static int compare(const char *one, const char *other)
{
	return version_compare(one ? one : "0", other ? other : "0");
}

struct system_libraries libraries_required(const struct entry *entry)
{
	return (struct system_libraries){ entry->glibc, entry->glibcxx };
}

bool libraries_suffice(struct system_libraries had, struct system_libraries required)
{
	return compare(had.glibc, required.glibc) >= 0 &&
	       compare(had.glibcxx, required.glibcxx) >= 0;
}

void libraries_raise(struct system_libraries *had, struct system_libraries required)
{
	if (compare(required.glibc, had->glibc) > 0)
		had->glibc = required.glibc;
	if (compare(required.glibcxx, had->glibcxx) > 0)
		had->glibcxx = required.glibcxx;
}

/* Orders older systems first. */
static int libraries_compare(struct system_libraries one, struct system_libraries other)
{
	int order = compare(one.glibc, other.glibc);

	return order ? order : compare(one.glibcxx, other.glibcxx);
}

const char *libraries_text(struct pool *pool, struct system_libraries libraries)
{
	struct names parts = { 0 };

	if (libraries.glibc)
		names_add(pool, &parts, text_format(pool, "glibc %s", libraries.glibc));
	if (libraries.glibcxx)
		names_add(pool, &parts, text_format(pool, "GLIBCXX %s", libraries.glibcxx));
	return names_join(pool, parts, " and ");
}

static bool replaces(struct pool *pool, const struct entry *entry, const struct entry *earlier)
{
	const char *ours = entry_distribution(pool, entry),
		   *theirs = entry_distribution(pool, earlier);
	int order = libraries_compare(libraries_required(entry), libraries_required(earlier));

	if (ours && theirs && !text_equal(ours, theirs) && order)
		return order < 0;
	return !entry->version || !earlier->version ||
	       rpmvercmp(entry->version, earlier->version) > 0;
}

struct entries entries_newest_adapters(struct pool *pool, struct entries entries)
{
	json_t *positions = json_keep(pool, json_object());
	struct entries newest = { pool_alloc(pool, entries.count * sizeof(*entries.items)), 0 };

	FOR_EACH(entry, entries) {
		if (!entry->backend)
			continue;

		const char *package =
			text_format(pool, "%d %s %s %s %s", entry->kind, entry->backend,
				    entry->oneapi, entry->machine, entry->name ? entry->name : "");
		const json_t *position = json_object_get(positions, package);

		if (!position) {
			json_object_set_new(positions, package,
					    json_integer((json_int_t)newest.count));
			newest.items[newest.count++] = *entry;
			continue;
		}

		struct entry *rival = &newest.items[json_integer_value(position)];

		if (replaces(pool, entry, rival))
			*rival = *entry;
	}
	return newest;
}

/* The channels of one kind while they are filled. */
struct family {
	struct pool *pool;
	struct entries ever; /* withdrawn ones too */
	struct channel main;
	struct channels tagged;
};

static int oldest_first(const void *one, const void *other)
{
	const struct channel *first = one, *second = other;
	int order = libraries_compare(first->known, second->known);

	return order ? order : strverscmp(first->distribution, second->distribution);
}

/* The channel that a file was built for. Another program's "1.git2025" names no distribution. */
static struct channel *built_for(struct family *family, const struct entry *entry)
{
	struct channel *target = &family->main;
	size_t longest = 0;

	FOR_EACH(channel, family->tagged) {
		size_t length = strlen(channel->distribution), whole = strlen(entry->version);

		if (length > longest && whole > length &&
		    entry->version[whole - length - 1] == '.' &&
		    text_ends(entry->version, channel->distribution)) {
			target = channel;
			longest = length;
		}
	}
	return target;
}

/* By its id, or by the short forms that build numbers have: el8, fc43 and deb12. */
static const struct distribution *distribution_named(struct pool *pool, const char *tag)
{
	if (text_matches(tag, "^el[0-9]"))
		tag = text_format(pool, "rh%s", tag);
	if (text_matches(tag, "^fc[0-9]"))
		tag = text_format(pool, "fedora%s", tag + strlen("fc"));
	if (text_matches(tag, "^deb[0-9]"))
		tag = text_format(pool, "debian%s", tag + strlen("deb"));
	FOR_EACH(distribution, distributions)
		if (text_equal(distribution->id, tag))
			return distribution;
	return NULL;
}

static void find_distributions(struct family *family)
{
	struct names tags = { 0 };

	FOR_EACH(entry, family->ever) {
		const char *tag = entry->backend ? entry_distribution(family->pool, entry) : NULL;

		if (tag)
			names_add_once(family->pool, &tags, tag);
	}
	FOR_EACH(tag, tags)
		LIST_ADD(family->pool, family->tagged,
			 { .kind = family->main.kind,
			   .distribution = *tag,
			   .named = distribution_named(family->pool, *tag) });
}

static void learn_what_clients_have(struct family *family)
{
	bool has_plain_build = false;

	FOR_EACH(entry, family->ever) {
		struct channel *target = built_for(family, entry);

		/* A later build may have been withdrawn just because it needed too much. */
		if (entry->withdrawn && target->known.glibc)
			continue;
		if (target->distribution || entry->backend)
			libraries_raise(&target->known, libraries_required(entry));
		has_plain_build |= entry->backend && !target->distribution;
	}
	FOR_EACH(channel, family->tagged) {
		const struct distribution *named = channel->named;

		if (named)
			channel->known = (struct system_libraries){ named->glibc, named->glibcxx };
	}
	if (!family->tagged.count)
		return;
	qsort(family->tagged.items, family->tagged.count, sizeof(struct channel), oldest_first);
	if (!has_plain_build)
		family->main.known = family->tagged.items[0].known;
}

/* A file that does not say what it needs, such as a debug package, goes by its distribution. */
static bool runs_on(struct family *family, const struct entry *entry, const struct channel *channel)
{
	const struct channel *target = built_for(family, entry);

	if (entry->backend || entry->glibc)
		return libraries_suffice(channel->known, libraries_required(entry));
	return target == &family->main || libraries_suffice(channel->known, target->known);
}

/*
 * Whose builds of a package a channel takes: its own, else those of the oldest distribution that
 * run there. Never those of two, since each distribution counts its own build numbers.
 */
static const struct channel *supplier_of(struct family *family, const struct entry *package,
					 const struct channel *channel)
{
	const struct channel *oldest = NULL;

	FOR_EACH(entry, family->ever) {
		if (entry->withdrawn || !text_equal(entry->name, package->name) ||
		    !text_equal(entry->arch, package->arch))
			continue;

		const struct channel *target = built_for(family, entry);

		if (target == &family->main || !runs_on(family, entry, channel))
			continue;
		if (target == channel)
			return channel;
		if (!oldest || target < oldest)
			oldest = target;
	}
	return oldest;
}

static bool belongs(struct family *family, const struct entry *entry, const struct channel *channel)
{
	const struct channel *target = built_for(family, entry);

	if (entry->brings)
		return target == channel;
	if (target == &family->main && channel == &family->main)
		return true;
	if (!runs_on(family, entry, channel))
		return false;
	return target == &family->main || target == channel ||
	       target == supplier_of(family, entry, channel);
}

static void add_channel(struct family *family, const struct channel *channel, const char *name,
			struct channels *channels)
{
	struct channel *added = LIST_ADD(family->pool, *channels, *channel);

	if (channel->kind == ENTRY_DEB)
		added->place = channel->distribution ? channel->distribution : "stable";
	else if (channel->distribution)
		added->place = text_format(family->pool, "channels/%s/", channel->distribution);
	else
		added->place = "";
	if (channel->distribution)
		name = text_format(family->pool, "%s-%s", name, channel->distribution);
	added->file = text_format(family->pool, "%s.%s", name,
				  channel->kind == ENTRY_RPM ? "repo" : "sources");
	FOR_EACH(entry, family->ever)
		if (!entry->withdrawn && belongs(family, entry, channel))
			LIST_ADD(family->pool, added->entries, *entry);
}

static void add_family(struct pool *pool, const struct listing *listing, enum entry_kind kind,
		       struct channels *channels)
{
	struct family family = { .pool = pool, .main.kind = kind };

	FOR_EACH(entry, listing->entries)
		if (entry->kind == kind || (kind == ENTRY_DEB && entry->kind == ENTRY_DSC))
			LIST_ADD(pool, family.ever, *entry);
	if (!family.ever.count)
		return;
	find_distributions(&family);
	learn_what_clients_have(&family);
	add_channel(&family, &family.main, listing->name, channels);
	FOR_EACH(channel, family.tagged)
		add_channel(&family, channel, listing->name, channels);
}

struct channels channels_of(struct pool *pool, const struct listing *listing)
{
	struct channels channels = { 0 };

	add_family(pool, listing, ENTRY_RPM, &channels);
	add_family(pool, listing, ENTRY_DEB, &channels);
	return channels;
}
