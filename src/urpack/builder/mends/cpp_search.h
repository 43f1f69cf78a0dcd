/* Finds places in C++ as the compiler reads it: comments do not count, nor do parts of names. */
#pragma once

#include <regex.h>

#include "lib/base/pool.h"

enum {
	CPP_GROUPS = 10
};

/* Offsets from the start of the text. A group that took no part is empty. */
struct cpp_place {
	regmatch_t groups[CPP_GROUPS];
};

struct cpp_places LIST_OF(struct cpp_place);

/* A copy of the same length, with spaces for comments, line breaks and, if asked, strings. */
const char *cpp_blank(struct pool *pool, const char *text, bool strings_too);

/* `pattern` is a POSIX extended expression, in which a space stands for any white space. */
struct cpp_places cpp_find(struct pool *pool, const char *text, const char *pattern);
