#include "urpack/builder/compile/cmake_log.h"

#include <string.h>

#include "lib/base/text.h"

enum {
	EXCERPT_LINES = 6
};

static bool is_error(const char *line)
{
	return text_starts(line, "CMake Error") || strstr(line, "error: ") ||
	       strstr(line, "undefined reference") || strstr(line, "No space left");
}

const char *cmake_log_first_error(struct pool *pool, const char *log)
{
	struct names lines = names_split(pool, log, "\n"), excerpt = { 0 };

	FOR_EACH(line, lines) {
		if (excerpt.count && (**line != ' ' || excerpt.count == EXCERPT_LINES))
			break;
		if (excerpt.count || is_error(*line))
			names_add(pool, &excerpt, text_format(pool, "  %.500s", *line));
	}
	if (!excerpt.count && lines.count)
		return text_format(pool, "  %.500s", lines.items[lines.count - 1]);
	return names_join(pool, excerpt, "\n");
}

const char *cmake_log_failed_mend(struct pool *pool, const struct mending *mending, const char *log)
{
	struct names lines = names_split(pool, log, "\n");
	struct buffer context = { .pool = pool };

	FOR_EACH(line, lines) {
		/* The lines before an error say what led to it, but make's and ninja's do not. */
		if (**line == '[' || text_starts(*line, "FAILED:") || strstr(*line, " -o "))
			context = (struct buffer){ .pool = pool };
		else
			buffer_format(&context, "%s\n", *line);
		if (is_error(*line))
			return mending_culprit(pool, mending, buffer_text(&context));
	}
	return NULL;
}

bool cmake_log_explain(struct pool *pool, const struct mending *mending, const char *doing,
		       const char *path, const char *log, struct error *err)
{
	const char *first = cmake_log_first_error(pool, log),
		   *mend = cmake_log_failed_mend(pool, mending, log);
	const char *see = text_format(pool, "the whole log is %s", path);
	struct names editors = mending_editors(pool, mending, first);

	if (mend)
		return fail(
			err,
			text_format(pool, "to build without it, add --no-mend %s; %s", mend, see),
			"the mend %s does not compile with this source:\n%s", mend, first);
	if (editors.count)
		see = text_format(
			pool, "if a mend's edit of that file is the cause, add --no-mend %s; %s",
			names_join(pool, editors, " or --no-mend "), see);
	else if (strstr(first, "urpack::") || strstr(first, "/urpack/adapter/"))
		see = text_format(pool, "try --no-mend all; %s", see);
	return fail(err, see, "%s failed:\n%s", doing, first);
}

const char *cmake_log_unused_options(struct pool *pool, const char *log)
{
	const char *list = text_capture(
		pool, log, "variables were not used by the project:(([ \n]+[A-Z0-9_]+\n)+)");

	return list ? names_join(pool, names_split(pool, list, " \n"), ", ") : NULL;
}

const char *cmake_log_machine_error(struct pool *pool, const char *log)
{
	return text_capture(
		pool, log,
		"(No space left on device|Disk quota exceeded|Permission denied|Killed signal)");
}

bool cmake_log_blames_source(struct pool *pool, const char *log)
{
	return !cmake_log_machine_error(pool, log) &&
	       text_matches(
		       log,
		       ":[0-9]+: error: |multiple definition|undefined reference|already defined|"
		       "LTO support has not been enabled|liblto_plugin|plugin needed|"
		       "CMake Error.*(\"ur_loader\"|::loader|::mock)");
}
