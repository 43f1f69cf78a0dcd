#include "urpack/pack/numbering/changelog.h"

#include "lib/base/template.h"
#include "urpack/pack/numbering/changes.h"

enum {
	DAY = 24 * 60 * 60
};

static const char *rpm_author(struct pool *pool, const struct package *package,
			      const struct release_record *record)
{
	return text_format(pool, "%s - %s", package->settings->maintainer,
			   record_full_version(pool, record));
}

void changelog_for_rpm(const struct package *package, struct rpm_file *file)
{
	struct pool *pool = file->pool;

	FOR_EACH(record, package->changelog) {
		/* As rpmbuild has it: rpm shows the day in local time, which at noon is the same.
		 */
		time_t noon = record->date - record->date % DAY + DAY / 2;

		rpm_add_number(file, RPMTAG_CHANGELOGTIME, (uint32_t)noon);
		rpm_add_text(file, RPMTAG_CHANGELOGNAME, rpm_author(pool, package, record));
		rpm_add_text(file, RPMTAG_CHANGELOGTEXT,
			     text_format(pool, "- %s", names_join(pool, record->changes, "\n- ")));
	}
}

static bool add_spec_line(struct buffer *spec, const char *start, const char *text,
			  struct error *err)
{
	buffer_format(spec, "%s ", start);
	if (!escape_spec(spec, text))
		return fail(err, "reword it", "a spec's changelog cannot hold '%s'", text);
	buffer_format(spec, "\n");
	return true;
}

bool changelog_for_spec(struct pool *pool, const struct package *package, const char **text,
			struct error *err)
{
	struct buffer spec = { .pool = pool };

	FOR_EACH(record, package->changelog) {
		if (spec.size)
			buffer_format(&spec, "\n");
		if (!add_spec_line(&spec, changes_date(pool, record->date, "* %a %b %d %Y"),
				   rpm_author(pool, package, record), err))
			return false;
		FOR_EACH(change, record->changes)
			if (!add_spec_line(&spec, "-", *change, err))
				return false;
	}
	*text = buffer_text(&spec);
	return true;
}

const char *changelog_for_debian(struct pool *pool, const struct package *package)
{
	struct names entries = { 0 };

	FOR_EACH(record, package->changelog)
		names_add(pool, &entries,
			  text_format(
				  pool,
				  "%s (%s) unstable; urgency=medium\n\n  * %s\n\n -- %s  %s\n",
				  record->name, record_full_version(pool, record),
				  names_join(pool, record->changes, "\n  * "),
				  package->settings->maintainer,
				  changes_date(pool, record->date, "%a, %d %b %Y %H:%M:%S +0000")));
	return names_join(pool, entries, "\n");
}
