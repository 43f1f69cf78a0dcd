#include "lib/base/template.h"

#include <string.h>

/* Copies `value`, with special[i] written as replacements[i]. */
static void add_replacing(struct buffer *out, const char *value, const char *special,
			  const char *const replacements[])
{
	while (*value) {
		size_t plain = strcspn(value, special);

		buffer_add(out, value, plain);
		value += plain;
		if (*value)
			buffer_format(out, "%s", replacements[strchr(special, *value++) - special]);
	}
}

static bool add_quoted(struct buffer *out, char quote, const char *value, const char *special,
		       const char *const replacements[])
{
	buffer_add(out, &quote, 1);
	add_replacing(out, value, special, replacements);
	buffer_add(out, &quote, 1);
	return true;
}

bool escape_shell(struct buffer *out, const char *value)
{
	return add_quoted(out, '\'', value, "'", (const char *[]){ "'\\''" });
}

bool escape_tcl(struct buffer *out, const char *value)
{
	return add_quoted(out, '"', value, "\\\"$[]{}\n\r\x1a",
			  (const char *[]){ "\\\\", "\\\"", "\\$", "\\[", "\\]", "\\{", "\\}",
					    "\\n", "\\r", "\\032" });
}

bool escape_lua(struct buffer *out, const char *value)
{
	return add_quoted(out, '"', value, "\\\"\n\r",
			  (const char *[]){ "\\\\", "\\\"", "\\n", "\\r" });
}

bool escape_html(struct buffer *out, const char *value)
{
	add_replacing(out, value, "&<>\"'",
		      (const char *[]){ "&amp;", "&lt;", "&gt;", "&quot;", "&#39;" });
	return true;
}

bool escape_spec(struct buffer *out, const char *value)
{
	add_replacing(out, value, "%", (const char *[]){ "%%" });
	/* A backslash at the end would join the next line to this one. */
	return text_is_line(value) && !text_ends(value, "\\");
}

bool escape_line(struct buffer *out, const char *value)
{
	return escape_nothing(out, value) && text_is_line(value);
}

bool escape_nothing(struct buffer *out, const char *value)
{
	buffer_add(out, value, strlen(value));
	return true;
}

static bool fill_hole(struct buffer *out, const char *key, template_escaper *escape,
		      const struct template_value *values, struct error *err)
{
	while (values->key && strcmp(values->key, key) != 0)
		values++;
	if (!values->key || !values->value)
		return fail(err, "report this as a bug", "a template has no value for @%s@", key);
	if (!(values->escape ? values->escape : escape)(out, values->value))
		return fail(err, "use one line of UTF-8 text that does not end in a backslash",
			    "the %s cannot be written as it is", text_lower(out->pool, key));
	return true;
}

bool template_fill(struct pool *pool, const char *text, template_escaper *escape,
		   const struct template_value *values, const char **filled, struct error *err)
{
	struct buffer out = { .pool = pool };

	for (const char *at; (at = strchr(text, '@'));) {
		size_t size = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
		bool is_hole = size && at[size + 1] == '@';

		buffer_add(&out, text, (size_t)(at - text) + !is_hole);
		if (is_hole && !fill_hole(&out, pool_copy(pool, at + 1, size), escape, values, err))
			return false;
		text = at + (is_hole ? size + 2 : 1);
	}
	buffer_add(&out, text, strlen(text));
	*filled = buffer_text(&out);
	return true;
}

const char *shell_word(struct pool *pool, const char *word)
{
	struct buffer quoted = { .pool = pool };

	if (text_matches(word, "^[-A-Za-z0-9_./:=+,@%]+$"))
		return word;
	escape_shell(&quoted, word);
	return buffer_text(&quoted);
}
