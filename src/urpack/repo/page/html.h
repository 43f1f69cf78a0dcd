/* Builds up a part of the download page. The first failure sticks, so callers check once. */
#pragma once

#include "urpack/repo/index/indexes.h"

struct html {
	const struct indexes *indexes;
	const struct manifest *manifest;
	struct pool *pool;
	bool failed;
	struct error *err;
};

/* Both take the name of a file in templates/page, and a TEXT or a MARKUP for each of its holes. */
#define HTML_FILL(html, name, ...)                                                                 \
	html_fill(html, name, (const struct template_value[]){ __VA_ARGS__, { 0 } })
#define HTML_ADD(html, out, name, ...) buffer_format(out, "%s", HTML_FILL(html, name, __VA_ARGS__))
#define TEXT(key, value)                                                                           \
	{                                                                                          \
		key, value, NULL                                                                   \
	}
#define MARKUP(key, value)                                                                         \
	{                                                                                          \
		key, value, escape_nothing                                                         \
	}

const char *html_fill(struct html *html, const char *name, const struct template_value *values);

/* A file in templates/page that has no holes. */
const char *html_file(struct html *html, const char *name);

/* What a file's commands may speak of, beside the site's address and name. Any may be NULL. */
struct command_words {
	const char *package;
	const char *file; /* from the top of the site */
	const char *sha256;
};

/* templates/page/commands/NAME.txt, with each value as one word of the shell. */
const char *html_commands(struct html *html, const char *name, struct command_words words);

/* The choices that a part is shown for: lists of values, with spaces between. NULL: any value. */
struct scope {
	const char *method;
	const char *system;
	const char *backend;
	const char *release;
};

/* The attributes by which the page's script knows the scope. Each starts with a space. */
const char *html_scope(struct html *html, struct scope scope);

/* Commands under a title, with a button that copies them. */
struct step {
	const char *title;
	const char *commands;
	const char *before; /* markup, or NULL */
	const char *after; /* likewise */
	struct scope scope;
};

void html_step(struct html *html, struct buffer *out, struct step step);

/* A line of text for a step's `before` or `after`. */
const char *html_note(struct html *html, struct scope scope, const char *text);

/* "a, b and c" */
const char *html_list(struct html *html, struct names names);
