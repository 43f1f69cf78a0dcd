#include "lib/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <regex.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static char *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (buffer->size + size >= buffer->capacity) {
		buffer->capacity = 2 * buffer->size + size + 1;

		char *larger = pool_alloc(buffer->pool, buffer->capacity);

		if (buffer->data)
			memcpy(larger, buffer->data, buffer->size);
		buffer->data = larger;
	}
	return buffer->data + buffer->size;
}

bool version_suffices(const char *offered, const char *floor)
{
	return !floor || version_compare(offered, floor) >= 0;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	char *end = buffer_reserve(buffer, size);

	if (size)
		memcpy(end, data, size);
	end[size] = '\0';
	buffer->size += size;
}

PRINTF(2, 0)
static void buffer_vformat(struct buffer *buffer, const char *format, va_list args)
{
	int cause = errno; /* for %m, here and in the caller */
	va_list again;

	va_copy(again, args);
	size_t size = (size_t)vsnprintf(NULL, 0, format, args);
	char *end = buffer_reserve(buffer, size);

	errno = cause;
	vsnprintf(end, size + 1, format, again);
	va_end(again);
	buffer->size += size;
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buffer_vformat(buffer, format, args);
	va_end(args);
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

struct bytes buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){ buffer_text(buffer), buffer->size };
}

char *text_format(struct pool *pool, const char *format, ...)
{
	struct buffer buffer = { .pool = pool };
	va_list args;

	va_start(args, format);
	buffer_vformat(&buffer, format, args);
	va_end(args);
	return buffer.data;
}

char *text_copy(struct pool *pool, const char *text)
{
	return pool_copy(pool, text, strlen(text));
}

char *text_trim(struct pool *pool, const char *text)
{
	while (isspace((unsigned char)*text))
		text++;

	size_t size = strlen(text);

	while (size && isspace((unsigned char)text[size - 1]))
		size--;
	return pool_copy(pool, text, size);
}

static char *text_map(struct pool *pool, const char *text, int (*map)(int))
{
	char *copy = text_copy(pool, text);

	for (char *at = copy; *at; at++)
		*at = (char)map((unsigned char)*at);
	return copy;
}

char *text_lower(struct pool *pool, const char *text)
{
	return text_map(pool, text, tolower);
}

char *text_upper(struct pool *pool, const char *text)
{
	return text_map(pool, text, toupper);
}

struct bytes text_bytes(const char *text)
{
	return (struct bytes){ text, strlen(text) };
}

bool text_equal(const char *one, const char *other)
{
	return one && other ? strcmp(one, other) == 0 : one == other;
}

bool text_starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
	size_t size = strlen(text), tail = strlen(suffix);

	return size >= tail && strcmp(text + size - tail, suffix) == 0;
}

static bool search(const char *text, const char *pattern, regmatch_t groups[2])
{
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
		abort(); /* patterns are literals */

	bool found = regexec(&compiled, text, 2, groups, 0) == 0;

	regfree(&compiled);
	return found;
}

bool text_matches(const char *text, const char *pattern)
{
	regmatch_t groups[2];

	return search(text, pattern, groups);
}

char *text_capture(struct pool *pool, const char *text, const char *pattern)
{
	regmatch_t groups[2];

	if (!search(text, pattern, groups) || groups[1].rm_so < 0)
		return NULL;
	return pool_copy(pool, text + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so));
}

bool text_is_line(const char *text)
{
	json_t *valid_utf8 = json_string(text);

	if (!valid_utf8)
		return false;
	json_decref(valid_utf8);
	/* The control characters from U+0080 to U+009F take two bytes. */
	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		if (iscntrl(*at) || (at[0] == 0xc2 && at[1] < 0xa0))
			return false;
	return true;
}

static unsigned long next_part(const char **version)
{
	char *end;
	unsigned long part = strtoul(*version, &end, 10);

	*version = *end == '.' ? end + 1 : "";
	return part;
}

bool text_is_among(const char *word, const char *table)
{
	while (*table) {
		size_t size = strcspn(table, " ");
		bool is_prefix = table[size - 1] == '*';

		if (strncmp(word, table, size - is_prefix) == 0 && (is_prefix || !word[size]))
			return true;
		table += size + (table[size] == ' ');
	}
	return false;
}

char *text_checksum(struct pool *pool, const char *text)
{
	return bytes_checksum(pool, text_bytes(text));
}

char *bytes_checksum(struct pool *pool, struct bytes content)
{
	const unsigned char *data = content.data;
	unsigned long long sum = 0xcbf29ce484222325;

	for (size_t i = 0; i < content.size; i++)
		sum = (sum ^ data[i]) * 0x100000001b3;
	return text_format(pool, "%012llx", (sum ^ sum >> 48) & 0xffffffffffff);
}

int version_compare(const char *one, const char *other)
{
	while (*one || *other) {
		unsigned long left = next_part(&one), right = next_part(&other);

		if (left != right)
			return left < right ? -1 : 1;
	}
	return 0;
}
