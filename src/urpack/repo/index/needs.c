#include "urpack/repo/index/needs.h"

#include "lib/base/text.h"

static int compare(const char *one, const char *other)
{
	return version_compare(one ? one : "0", other ? other : "0");
}

struct system_needs needs_of(const struct entry *entry)
{
	return (struct system_needs){ entry->glibc, entry->glibcxx };
}

bool needs_are_met(struct system_needs had, struct system_needs needed)
{
	return compare(had.glibc, needed.glibc) >= 0 && compare(had.glibcxx, needed.glibcxx) >= 0;
}

void needs_raise(struct system_needs *had, struct system_needs needed)
{
	if (compare(needed.glibc, had->glibc) > 0)
		had->glibc = needed.glibc;
	if (compare(needed.glibcxx, had->glibcxx) > 0)
		had->glibcxx = needed.glibcxx;
}

int needs_compare(struct system_needs one, struct system_needs other)
{
	int order = compare(one.glibc, other.glibc);

	return order ? order : compare(one.glibcxx, other.glibcxx);
}

const char *needs_text(struct pool *pool, struct system_needs needs)
{
	struct names parts = { 0 };

	if (needs.glibc)
		names_add(pool, &parts, text_format(pool, "glibc %s", needs.glibc));
	if (needs.glibcxx)
		names_add(pool, &parts, text_format(pool, "GLIBCXX %s", needs.glibcxx));
	return names_join(pool, parts, " and ");
}
