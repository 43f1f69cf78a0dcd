#include "urpack/pack/numbering/changes.h"

#include "lib/base/text.h"
#include "lib/model/version.h"

enum {
	DAY = 24 * 60 * 60
};

time_t changes_urpack_day(void)
{
	struct tm parts = { 0 };

	strptime(URPACK_DATE, "%Y-%m-%d", &parts);
	return timegm(&parts);
}

const char *changes_date(struct pool *pool, time_t time, const char *format)
{
	char text[64];
	struct tm parts;

	/* urpack never calls setlocale(), so the names of days and months are English. */
	strftime(text, sizeof(text), format, gmtime_r(&time, &parts));
	return text_copy(pool, text);
}

static const char *origin_of(struct pool *pool, const struct artifact *artifact)
{
	const char *tag = json_get_text(artifact->source, "tag");
	const char *commit = json_get_text(artifact->source, "commit");
	const char *tree = json_get_text(artifact->source, "tree_sha256");

	if (!artifact->source)
		return text_format(pool, "Package a library built elsewhere (SHA-256 %.12s)",
				   artifact->sha256);
	if (tag)
		return text_format(pool, "Build from %s", tag);
	if (commit)
		return text_format(pool, "Build from commit %.12s", commit);
	return text_format(pool, "Build from a source given by hand (tree %.12s)", tree);
}

static void add_fact(json_t *facts, const char *subject, const char *sentence)
{
	/* A file's name or a compiler's version may hold what no changelog line can. */
	if (text_is_line(sentence))
		json_object_set_new(facts, subject, json_string(sentence));
}

static json_t *facts_of(struct pool *pool, const struct artifact *artifact)
{
	const char *compiler = json_get_text(artifact->toolchain, "compiler");
	const char *driver = artifact->floors.driver, *glibc = artifact->floors.glibc;
	json_t *facts = json_keep(pool, json_object());

	add_fact(facts, "the source",
		 text_format(pool, "%s, with urpack " URPACK_VERSION ".",
			     origin_of(pool, artifact)));
	FOR_EACH(patch, artifact->patches)
		add_fact(facts, text_format(pool, "the patch %s", patch->name),
			 text_format(pool, "Apply the patch %s (SHA-256 %.12s).", patch->name,
				     patch->sha256));
	FOR_EACH(mend, artifact->mends)
		add_fact(facts, text_format(pool, "the mend %s", mend->name),
			 text_format(pool, "Mend %s: %s", mend->name, mend->summary));
	if (compiler)
		add_fact(facts, "the compiler", text_format(pool, "Compile with %s.", compiler));
	if (glibc)
		add_fact(facts, "the need for a certain glibc",
			 text_format(pool, "Need glibc %s or newer.", glibc));
	if (driver)
		add_fact(facts, "the need for a certain driver",
			 text_format(pool, "Need driver %s or newer.", driver));
	return facts;
}

static void list_changed_facts(struct pool *pool, json_t *before, struct release_record *record)
{
	const char *subject;
	json_t *sentence;

	json_object_foreach(record->facts, subject, sentence)
		if (!json_equal(sentence, json_object_get(before, subject)))
			names_add(pool, &record->changes, json_string_value(sentence));
	json_object_foreach(before, subject, sentence)
		if (!json_object_get(record->facts, subject) && text_is_line(subject))
			names_add(pool, &record->changes, text_format(pool, "Drop %s.", subject));
}

/* Adds the notes that no earlier release listed. Returns the newest one's date, or 0. */
static time_t list_new_notes(struct pool *pool, struct changelog changelog, struct names told,
			     struct release_record *record)
{
	time_t newest = 0;

	FOR_EACH(entry, changelog) {
		const char *note = text_format(
			pool, "%s: %s", changes_date(pool, entry->date, "%Y-%m-%d"), entry->text);

		names_add(pool, &record->notes, note);
		if (names_has(told, note))
			continue;
		if (!newest)
			newest = entry->date;
		names_add(pool, &record->changes, entry->date == newest ? entry->text : note);
	}
	return newest - newest % DAY;
}

static const char *unexplained_change(const struct release_record *previous,
				      const struct release_record *record)
{
	if (!text_equal(previous->library, record->library))
		return "Rebuild the adapter from the same source, which gave other bytes.";
	if (!text_equal(previous->fingerprint, record->fingerprint))
		return "Change the packaging alone; the adapter is the same.";
	return "Publish the same adapter under a new release number.";
}

/* The clock is used only for a change since the site's last release that has no other date. */
static time_t date_without_note(const struct release_record *previous, const time_t *epoch)
{
	if (epoch)
		return *epoch;
	if (!previous)
		return changes_urpack_day();

	time_t now = time(NULL);

	return now - now % DAY;
}

void changes_describe(struct pool *pool, const struct artifact *artifact,
		      const struct release_record *previous, const time_t *epoch,
		      struct release_record *record)
{
	struct names told = previous ? previous->notes : (struct names){ 0 };
	time_t noted = list_new_notes(pool, artifact->item.changelog, told, record);

	record->facts = facts_of(pool, artifact);
	list_changed_facts(pool, previous ? previous->facts : NULL, record);
	if (previous && !record->changes.count)
		names_add(pool, &record->changes, unexplained_change(previous, record));
	record->date = noted ? noted : date_without_note(previous, epoch);
	/* rpmbuild and lintian both want a changelog's dates in order. */
	if (previous && record->date <= previous->date)
		record->date = previous->date + 1;
	record->time = epoch ? *epoch : record->date;
}
