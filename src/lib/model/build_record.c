#include "lib/model/build_record.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/version.h"

#define MARK "urpack-build-1 "

const char *build_record_text(struct pool *pool, struct names lacks_for_results,
			      struct names lacks_for_speed)
{
	struct buffer line = { .pool = pool };

	buffer_format(&line, MARK URPACK_VERSION);
	FOR_EACH(name, lacks_for_results)
		buffer_format(&line, " %s=results", *name);
	FOR_EACH(name, lacks_for_speed)
		buffer_format(&line, " %s=speed", *name);
	return buffer_text(&line);
}

struct build_record build_record_find(struct pool *pool, struct bytes library)
{
	const char *start = memmem(library.data, library.size, MARK, strlen(MARK));
	struct build_record record = { 0 };

	if (!start)
		return record;

	size_t room = library.size - (size_t)(start - (const char *)library.data);
	const char *line = pool_copy(pool, start, strnlen(start, room));
	struct names words = names_split(pool, line, " ");

	record.urpack = text_capture(pool, line, "^" MARK "([0-9]+(\\.[0-9]+)*)( |$)");
	FOR_EACH(word, words) {
		const char *name = text_capture(pool, *word, "^([a-z0-9][-a-z0-9]*)=");

		if (name && text_ends(*word, "=speed"))
			names_add(pool, &record.lacks_for_speed, name);
		else if (name)
			names_add(pool, &record.lacks_for_results, name);
	}
	return record;
}
