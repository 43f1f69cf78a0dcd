#include "lib/base/names.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

enum {
	LONGEST_WORD = 63
};

void names_add(struct pool *pool, struct names *names, const char *name)
{
	LIST_ADD(pool, *names, name);
}

void names_add_once(struct pool *pool, struct names *names, const char *name)
{
	if (!names_has(*names, name))
		names_add(pool, names, name);
}

void names_add_all(struct pool *pool, struct names *names, ...)
{
	va_list args;

	va_start(args, names);
	for (const char *name; (name = va_arg(args, const char *));)
		names_add(pool, names, name);
	va_end(args);
}

void names_extend(struct pool *pool, struct names *names, struct names more)
{
	FOR_EACH(name, more)
		names_add(pool, names, *name);
}

bool names_has(struct names names, const char *name)
{
	FOR_EACH(item, names)
		if (text_equal(*item, name))
			return true;
	return false;
}

static int by_bytes(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

struct names names_sorted(struct pool *pool, struct names names)
{
	struct names all = { 0 }, unique = { 0 };

	names_extend(pool, &all, names);
	if (all.count)
		qsort(all.items, all.count, sizeof(*all.items), by_bytes);
	FOR_EACH(name, all)
		if (name == all.items || strcmp(*name, name[-1]) != 0)
			names_add(pool, &unique, *name);
	return unique;
}

struct names names_without(struct pool *pool, struct names names, struct names others)
{
	struct names rest = { 0 };

	names = names_sorted(pool, names);
	others = names_sorted(pool, others);
	FOR_EACH(name, names)
		if (!others.count ||
		    !bsearch(name, others.items, others.count, sizeof(*name), by_bytes))
			names_add(pool, &rest, *name);
	return rest;
}

struct names names_split(struct pool *pool, const char *text, const char *separators)
{
	struct names names = { 0 };

	while (*(text += strspn(text, separators))) {
		size_t size = strcspn(text, separators);

		names_add(pool, &names, pool_copy(pool, text, size));
		text += size;
	}
	return names;
}

const char *names_join(struct pool *pool, struct names names, const char *separator)
{
	struct buffer joined = { .pool = pool };

	FOR_EACH(name, names)
		buffer_format(&joined, "%s%s", name == names.items ? "" : separator, *name);
	return buffer_text(&joined);
}

static size_t smaller(size_t one, size_t other)
{
	return one < other ? one : other;
}

/* Case-insensitive Levenshtein distance; `word` has at most LONGEST_WORD bytes. */
static size_t distance(const char *name, const char *word)
{
	size_t size = strlen(word), row[LONGEST_WORD + 1];

	for (size_t j = 0; j <= size; j++)
		row[j] = j;
	for (; *name; name++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= size; j++) {
			bool same = tolower((unsigned char)*name) ==
				    tolower((unsigned char)word[j - 1]);
			size_t best = smaller(diagonal + !same, smaller(row[j], row[j - 1]) + 1);

			diagonal = row[j];
			row[j] = best;
		}
	}
	return row[size];
}

const char *names_nearest(struct names names, const char *word)
{
	size_t size = strlen(word), limit = size > 8 ? 4 : size > 3 ? 3 : 2;
	const char *nearest = NULL;

	if (size > LONGEST_WORD)
		return NULL;
	FOR_EACH(name, names) {
		size_t apart = distance(*name, word);

		if (size > 3 && strcasestr(*name, word))
			apart = smaller(apart, limit - 1);
		if (apart < limit) {
			limit = apart;
			nearest = *name;
		}
	}
	return nearest;
}

const char *names_advice(struct pool *pool, struct names names, const char *word)
{
	const char *nearest = names_nearest(names, word);

	if (nearest)
		return text_format(pool, "did you mean '%s'?", nearest);
	return text_format(pool, "use one of: %s", names_join(pool, names, ", "));
}
