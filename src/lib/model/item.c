/* Reads the "items" of a manifest. */
#include "lib/model/manifest.h"

#include "lib/base/log.h"
#include "lib/base/text.h"

static bool read_date(const char *text, time_t *date)
{
	struct tm day = { .tm_hour = 12 };

	if (!strptime(text, "%Y-%m-%d", &day))
		return false;

	/* timegm() moves 30 February on into March. */
	int written_day = day.tm_mday;

	*date = timegm(&day);
	return day.tm_mday == written_day;
}

/* Entries of one day keep the order that they were written in. */
static void insert_by_date(struct pool *pool, struct changelog *changelog,
			   struct changelog_entry entry)
{
	struct changelog_entry *place = LIST_ADD(pool, *changelog, entry);

	for (; place > changelog->items && place[-1].date < entry.date; place--)
		place[0] = place[-1];
	*place = entry;
}

static bool read_changelog(struct pool *pool, const json_t *list, size_t item_index,
			   struct changelog *changelog, struct error *err)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *object = json_array_get(list, i);
		const char *date = json_get_text(object, "date");
		struct changelog_entry entry = { .text = json_get_text(object, "text") };

		if (!read_date(date, &entry.date))
			return fail(err, "write it as year-month-day",
				    "items[%zu].changelog[%zu].date: there is no day %s",
				    item_index, i, date);
		insert_by_date(pool, changelog, entry);
	}
	return true;
}

static bool read_item(struct pool *pool, const json_t *object, size_t index,
		      struct releases releases, struct item *item, struct error *err)
{
	*item = (struct item){ .package_release = json_get_text(object, "release"),
			       .toolchain = json_get_text(object, "toolchain") };
	if (!backend_find(json_get_text(object, "backend"), &item->backend, err))
		return fail_in(err, "items[%zu].backend", index);
	if (!releases_require(releases, json_get_text(object, "oneapi_version"), &item->release,
			      err))
		return fail_in(err, "items[%zu].oneapi_version", index);
	return read_changelog(pool, json_object_get(object, "changelog"), index, &item->changelog,
			      err);
}

/* The earlier item that would be written to the same files, or NULL. */
static const struct item *find_duplicate(struct items items, const struct item *item)
{
	const char *number = item->package_release ? item->package_release : "1";

	FOR_EACH(earlier, items) {
		if (earlier->backend != item->backend || earlier->release != item->release)
			continue;
		if (text_equal(earlier->package_release ? earlier->package_release : "1", number))
			return earlier;
	}
	return NULL;
}

static bool same_settings(const struct item *one, const struct item *other)
{
	if (!text_equal(one->toolchain, other->toolchain))
		return false;
	if (one->changelog.count != other->changelog.count)
		return false;
	for (size_t i = 0; i < one->changelog.count; i++) {
		struct changelog_entry ours = one->changelog.items[i];
		struct changelog_entry theirs = other->changelog.items[i];

		if (ours.date != theirs.date || !text_equal(ours.text, theirs.text))
			return false;
	}
	return true;
}

bool items_read(struct pool *pool, const json_t *list, struct releases releases,
		struct items *items, struct error *err)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *object = json_array_get(list, i);
		const char *system = json_get_text(object, "os");
		struct item item;

		if (system && !text_equal(system, "linux")) {
			log_warning("items[%zu] is for %s, not Linux; left out", i, system);
			continue;
		}
		if (!read_item(pool, object, i, releases, &item, err))
			return false;

		/* A catalogue repeats an item for each of its files, which is no mistake. */
		const struct item *duplicate = find_duplicate(*items, &item);

		if (!duplicate)
			LIST_ADD(pool, *items, item);
		else if (!same_settings(duplicate, &item))
			return fail(err,
				    "give each a \"release\" of its own, such as \"1.el8\" and "
				    "\"1.el9\"",
				    "items[%zu]: an earlier item makes the same package with "
				    "another toolchain or changelog",
				    i);
	}
	if (list && !items->count)
		return fail(err, "add one, or leave the key out",
			    "items: expected an item for Linux");
	return true;
}
