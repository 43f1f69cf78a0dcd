/* Tells the user which mends an adapter would lack, and which one a compiler's error comes from. */
#include "urpack/builder/mends/mending.h"

#include <string.h>

#include "lib/base/log.h"
#include "lib/base/text.h"

static const char *why_lacking(struct pool *pool, const struct lacking_mend *mend)
{
	if (text_equal(mend->reason, MEND_NEEDS_ANOTHER))
		return text_format(pool, "it needs the mend %s", mend->detail);
	return mend->detail;
}

/* One with no detail was turned off, so the user knows of it. */
static void warn_of_lacking(struct pool *pool, const struct mending *mending, const char *release)
{
	FOR_EACH(mend, mending->lacking)
		if (mend->detail)
			log_warning("the %s adapter of oneAPI %s lacks the mend %s%s: %s",
				    mending->backend->title, release, mend->name,
				    mend->speed_only ? ", which is only for speed" : "",
				    why_lacking(pool, mend));
}

bool mending_enforce(const struct mending *mending, const char *release, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names options = { 0 }, lines = { 0 };

	FOR_EACH(mend, mending->lacking) {
		if (mend->speed_only || !names_has(mending->wanted, mend->name))
			continue;
		names_add(&pool, &options, text_format(&pool, "--no-mend %s", mend->name));
		names_add(&pool, &lines,
			  text_format(&pool, "%s: %s", mend->name, why_lacking(&pool, mend)));
	}
	if (!lines.count) {
		warn_of_lacking(&pool, mending, release);
		return true;
	}

	const char *remedy = text_format(
		&pool,
		"use the source that 'urpack list' names, or a newer urpack. To build with those "
		"bugs, add %s, or list the names under mends.off in the manifest",
		mending->chosen.count ? names_join(&pool, options, " ") : "--no-mend " MENDING_ALL);

	return fail(err, remedy,
		    "these mends cannot be applied to this source, so the %s adapter of oneAPI %s "
		    "would have the bugs that they correct:\n  - %s",
		    mending->backend->title, release, names_join(&pool, lines, "\n  - "));
}

/* The end of the last `part` in the text, or the text's start. */
static const char *after_last(const char *text, const char *part)
{
	for (const char *at; (at = strstr(text, part));)
		text = at + strlen(part);
	return text;
}

const char *mending_culprit(struct pool *pool, const struct mending *mending, const char *log)
{
	const char *culprit = NULL, *nearest = log;

	FOR_EACH(mend, mending->chosen) {
		struct names marks = { 0 };

		names_add_all(pool, &marks, text_format(pool, "adapter/mends/%s/", mend->name),
			      text_format(pool, "adapter/%s/", mend->name),
			      text_format(pool, "urpack::%s::", mend_namespace(pool, mend)), NULL);
		FOR_EACH(mark, marks) {
			if (after_last(log, *mark) > nearest) {
				nearest = after_last(log, *mark);
				culprit = mend->name;
			}
		}
	}
	return culprit;
}

struct names mending_editors(struct pool *pool, const struct mending *mending, const char *line)
{
	FOR_EACH(file, mending->edited)
		if (strstr(line, text_format(pool, "/%s/%s:", mending->backend->name, file->name)))
			return file->editors;
	return (struct names){ 0 };
}
