/* Fills the @KEY@ holes of a template. Every value passes through the escaper of the target. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/text.h"

/* Appends `value` so that the target reads it as text. False: the target cannot hold it. */
typedef bool template_escaper(struct buffer *out, const char *value);

/* One quoted word of POSIX sh: write NAME=@NAME@, with no quotes round the hole. */
template_escaper escape_shell;
/* One quoted word of Tcl, and one string literal of Lua. */
template_escaper escape_tcl, escape_lua;
/* Element content, or an attribute value between quotes. */
template_escaper escape_html;
/* Part of one line of an rpm spec. */
template_escaper escape_spec;
/* Part of one line of a format that has no quoting: a control file, an ini file, a file name. */
template_escaper escape_line;
/* For text that is already in the target's language, such as another filled template. */
template_escaper escape_nothing;

struct template_value {
	const char *key; /* capitals, digits and underscores */
	const char *value;
	template_escaper *escape; /* NULL: the template's own */
};

/*
 * `values` ends with an entry without a key. A hole with no value is an error, and so is a value
 * that the escaper refuses. Values are not searched for further holes.
 */
MUST_CHECK bool template_fill(struct pool *pool, const char *text, template_escaper *escape,
			      const struct template_value *values, const char **filled,
			      struct error *err);

/* For commands shown to the user: the word as it is where that is safe, else quoted for sh. */
const char *shell_word(struct pool *pool, const char *word);
