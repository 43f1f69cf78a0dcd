#include "urpack/update/splice.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

#define SPACE " \t\r\n"

/* A member of an object, or an element of a list. All but `key` point into the text. */
struct json_member {
	const char *key; /* NULL in a list */
	const char *gap; /* the white space before it */
	const char *start;
	const char *value;
	const char *end;
};

struct json_members LIST_OF(struct json_member);

/* Moves *at past one value. */
static json_t *read_value(struct pool *pool, const char **at)
{
	json_error_t progress;
	json_t *value = json_loads(*at, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &progress);

	if (!value)
		abort(); /* the caller has parsed the whole text */
	*at += progress.position;
	return json_keep(pool, value);
}

/* `opening` points at a { or a [. */
static struct json_members members_of(struct pool *pool, const char *opening)
{
	struct json_members members = { 0 };

	for (const char *at = opening; !strchr("}]", *at); at += strspn(at, SPACE)) {
		struct json_member member = { .gap = at + 1,
					      .start = at + 1 + strspn(at + 1, SPACE) };

		at = member.start;
		if (strchr("}]", *at))
			break;
		if (*opening == '{') {
			member.key = json_string_value(read_value(pool, &at));
			at += strspn(at, SPACE ":");
		}
		member.value = at;
		read_value(pool, &at);
		member.end = at;
		LIST_ADD(pool, members, member);
	}
	return members;
}

static const struct json_member *find_member(struct json_members members, const char *key)
{
	FOR_EACH(member, members)
		if (text_equal(member->key, key))
			return member;
	return NULL;
}

/* Follows `keys` as far as the text has them. Gives the value there, and how many it followed. */
static const char *descend(struct pool *pool, const char *text, struct names keys, size_t *depth)
{
	const char *value = strchr(text, '{');

	for (*depth = 0; *depth < keys.count; ++*depth) {
		const struct json_member *next =
			find_member(members_of(pool, value), keys.items[*depth]);

		if (!next)
			break;
		value = next->value;
	}
	return value;
}

static const char *replace(struct pool *pool, const char *text, const char *from, const char *to,
			   const char *with)
{
	return text_format(pool, "%.*s%s%s", (int)(from - text), text, with, to);
}

static const char *gap_of(struct pool *pool, const struct json_member *member)
{
	return pool_copy(pool, member->gap, (size_t)(member->start - member->gap));
}

/* The line end and the indentation that close `gap`; NULL when it holds no line end. */
static const char *line_start(struct pool *pool, const char *gap)
{
	return text_capture(pool, gap, "((\r\n|\n|\r)[ \t]*)$");
}

/* What the text indents each level by. */
static const char *indent_step(struct pool *pool, const char *text)
{
	const char *step = text_capture(pool, text, "[\r\n]([ \t]+)\"");

	return step ? step : "";
}

/* On one line where `start` is NULL; else each further line begins with `start`. */
static const char *render(struct pool *pool, const json_t *value, const char *start,
			  const char *step)
{
	char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_INDENT(start ? 1 : 0));
	struct buffer out = { .pool = pool };

	if (!dump)
		abort();
	pool_defer(pool, free, dump);

	struct names lines = names_split(pool, dump, "\n");

	FOR_EACH(line, lines) {
		size_t level = strspn(*line, " ");

		buffer_format(&out, "%s", line == lines.items ? "" : start);
		for (size_t i = 0; i < level; i++)
			buffer_format(&out, "%s", step);
		buffer_format(&out, "%s", *line + level);
	}
	return buffer_text(&out);
}

/* Adds a member after the last of an object, or with a NULL key of a list, laid out as that is. */
static const char *add_last(struct pool *pool, const char *text, const char *opening,
			    const char *key, const json_t *value)
{
	struct json_members members = members_of(pool, opening);
	const char *label = key ? text_format(pool, "\"%s\": ", key) : "";

	if (!members.count)
		return replace(pool, text, opening + 1, opening + 1,
			       text_format(pool, "%s%s", label, render(pool, value, NULL, "")));

	const struct json_member *last = &members.items[members.count - 1];
	const char *start = line_start(pool, gap_of(pool, last));
	bool last_is_one_line = last->value + strcspn(last->value, "\r\n") >= last->end;
	bool unfolds = key || !last_is_one_line;
	const char *rendered = render(pool, value, unfolds ? start : NULL, indent_step(pool, text));

	return replace(pool, text, last->end, last->end,
		       text_format(pool, ",%s%s%s", start ? start : " ", label, rendered));
}

const char *splice_set(struct pool *pool, const char *text, struct names keys, json_t *value)
{
	size_t depth;
	const char *found = descend(pool, text, keys, &depth), *end = found;

	if (depth == keys.count) {
		read_value(pool, &end);
		return replace(pool, text, found, end, render(pool, value, NULL, ""));
	}
	for (size_t i = keys.count - 1; i > depth; i--)
		value = json_keep(pool, json_pack("{sO}", keys.items[i], value));
	return add_last(pool, text, found, keys.items[depth], value);
}

const char *splice_remove(struct pool *pool, const char *text, struct names keys)
{
	struct names parents = { keys.items, keys.count - 1 };
	size_t depth;
	struct json_members members = members_of(pool, descend(pool, text, parents, &depth));
	const struct json_member *member = find_member(members, keys.items[parents.count]);

	if (depth < parents.count || !member)
		return text;
	if (member > members.items)
		return replace(pool, text, member[-1].end, member->end, "");
	if (members.count > 1)
		return replace(pool, text, member->start, member[1].start, "");
	return replace(pool, text, member->gap, member->end, "");
}

const char *splice_append(struct pool *pool, const char *text, struct names keys, json_t *value)
{
	size_t depth;

	return add_last(pool, text, descend(pool, text, keys, &depth), NULL, value);
}
