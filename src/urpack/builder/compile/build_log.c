#include "urpack/builder/compile/build_log.h"

#include <string.h>

#include "lib/base/names.h"
#include "lib/base/text.h"

enum {
	EXCERPT_LINES = 6
};

const char *build_log_first_error(struct pool *pool, const char *log)
{
	struct names lines = names_split(pool, log, "\n"), excerpt = { 0 };

	FOR_EACH(line, lines) {
		if (excerpt.count && (**line != ' ' || excerpt.count == EXCERPT_LINES))
			break;
		if (excerpt.count || text_starts(*line, "CMake Error") ||
		    strstr(*line, "error: ") || strstr(*line, "undefined reference") ||
		    strstr(*line, "No space left"))
			names_add(pool, &excerpt, text_format(pool, "  %.500s", *line));
	}
	if (!excerpt.count && lines.count)
		return text_format(pool, "  %.500s", lines.items[lines.count - 1]);
	return names_join(pool, excerpt, "\n");
}

const char *build_log_unused_options(struct pool *pool, const char *log)
{
	const char *list = text_capture(
		pool, log, "variables were not used by the project:(([ \n]+[A-Z0-9_]+\n)+)");

	return list ? names_join(pool, names_split(pool, list, " \n"), ", ") : NULL;
}

const char *build_log_machine_trouble(struct pool *pool, const char *log)
{
	return text_capture(
		pool, log,
		"(No space left on device|Disk quota exceeded|Permission denied|Killed signal)");
}

bool build_log_blames_source(struct pool *pool, const char *log)
{
	return !build_log_machine_trouble(pool, log) &&
	       text_matches(
		       log,
		       ":[0-9]+: error: |multiple definition|undefined reference|already defined|"
		       "LTO support has not been enabled|liblto_plugin|plugin needed|"
		       "CMake Error.*(\"ur_loader\"|::loader|::mock)");
}
