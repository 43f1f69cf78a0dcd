#include "urpack/builder/mends/cpp_search.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

static bool is_in_name(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

/* 0 where no comment starts. */
static size_t comment_length(const char *at)
{
	if (text_starts(at, "//"))
		return strcspn(at, "\n");
	if (!text_starts(at, "/*"))
		return 0;

	const char *end = strstr(at + 2, "*/");

	return end ? (size_t)(end + 2 - at) : strlen(at);
}

/* 0 where no string or character starts. An apostrophe after a digit only groups a number. */
static size_t literal_length(const char *text, const char *at)
{
	size_t length = 1;

	if (*at != '"' && (*at != '\'' || (at > text && isxdigit((unsigned char)at[-1]))))
		return 0;
	while (at[length] && at[length] != *at && at[length] != '\n')
		length += at[length] == '\\' && at[length + 1] ? 2 : 1;
	return length + (at[length] == *at);
}

const char *cpp_blank(struct pool *pool, const char *text, bool strings_too)
{
	char *copy = text_copy(pool, text);

	for (size_t at = 0; text[at];) {
		size_t comment = text[at] == '/' ? comment_length(text + at) : 0;
		size_t length = comment ?: literal_length(text, text + at);

		if (comment || strings_too)
			memset(copy + at, ' ', length);
		if (isspace((unsigned char)text[at]))
			copy[at] = ' ';
		at += length ?: 1;
	}
	return copy;
}

/* Lets each space match several, unless it is in brackets or has its own repetition. */
static const char *with_loose_spaces(struct pool *pool, const char *pattern)
{
	struct buffer loose = { .pool = pool };
	bool in_brackets = false;

	for (const char *at = pattern; *at; at++) {
		buffer_add(&loose, at, 1);
		if (*at == '\\' && !in_brackets && at[1])
			buffer_add(&loose, ++at, 1);
		else if (*at == '[' || *at == ']')
			in_brackets = *at == '[';
		else if (*at == ' ' && !in_brackets && !strchr("*+?{", at[1]))
			buffer_add(&loose, "+", 1);
	}
	return buffer_text(&loose);
}

static bool splits_name(const char *code, regoff_t at)
{
	return at > 0 && is_in_name(code[at - 1]) && is_in_name(code[at]);
}

struct cpp_places cpp_find(struct pool *pool, const char *text, const char *pattern)
{
	const char *code = cpp_blank(pool, text, false);
	regoff_t from = 0, end = (regoff_t)strlen(code);
	struct cpp_places places = { 0 };
	regex_t expression;

	if (regcomp(&expression, with_loose_spaces(pool, pattern), REG_EXTENDED) != 0) {
		fprintf(stderr, "urpack: a mend has the faulty pattern %s\n", pattern);
		abort();
	}
	while (from < end) {
		struct cpp_place place = { .groups = { { from, end } } };
		const regmatch_t *whole = place.groups;

		if (regexec(&expression, code, CPP_GROUPS, place.groups, REG_STARTEND) != 0)
			break;
		from = whole->rm_so + 1;
		if (splits_name(code, whole->rm_so) || splits_name(code, whole->rm_eo))
			continue;
		for (size_t i = 0; i < CPP_GROUPS; i++)
			if (place.groups[i].rm_so < 0)
				place.groups[i] = (regmatch_t){ 0 };
		LIST_ADD(pool, places, place);
		if (whole->rm_eo > from)
			from = whole->rm_eo;
	}
	regfree(&expression);
	return places;
}
