/* Strings, and a buffer that grows. Results live in the pool. */
#pragma once

#include "lib/base/pool.h"

PRINTF(2, 3)
__attribute__((returns_nonnull)) char *text_format(struct pool *pool, const char *format, ...);

char *text_copy(struct pool *pool, const char *text);
char *text_trim(struct pool *pool, const char *text);
char *text_lower(struct pool *pool, const char *text);
char *text_upper(struct pool *pool, const char *text);
struct bytes text_bytes(const char *text);

/* Either side may be NULL; two NULLs are equal. */
bool text_equal(const char *one, const char *other);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);

/* `table` is a list of words. One that ends in '*' stands for all that start with it. */
bool text_is_among(const char *word, const char *table);

/* Whether the POSIX extended expression matches; anchor it to match the whole text. */
bool text_matches(const char *text, const char *pattern);

/* The expression's first group, or NULL when it does not match. */
char *text_capture(struct pool *pool, const char *text, const char *pattern);

/* Valid UTF-8 with no control character, so it stays one line wherever it is written. */
bool text_is_line(const char *text);

/* 12 hex digits that name a text. FNV-1a, so it is no defence against a forged one. */
char *text_checksum(struct pool *pool, const char *text);
char *bytes_checksum(struct pool *pool, struct bytes content);

/* Orders dotted numbers such as 2.28 or 3.4.21; a missing part counts as 0. */
int version_compare(const char *one, const char *other);

/* Whether `offered` is at least `floor`. A NULL floor asks for nothing. */
bool version_suffices(const char *offered, const char *floor);

/* Start from { .pool = pool }. `data` is NUL-terminated once anything was added. */
struct buffer {
	struct pool *pool;
	char *data;
	size_t size;
	size_t capacity;
};

void buffer_add(struct buffer *buffer, const void *data, size_t size);

PRINTF(2, 3)
void buffer_format(struct buffer *buffer, const char *format, ...);

/* What was added so far; "" for an empty buffer. */
const char *buffer_text(const struct buffer *buffer);
struct bytes buffer_bytes(const struct buffer *buffer);
