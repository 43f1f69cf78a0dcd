#include "urpack/repo/page/html.h"

#include "lib/base/asset.h"
#include "lib/base/path.h"

static const char *fill(struct html *html, const char *name, template_escaper *escape,
			const struct template_value *values)
{
	const char *path = path_join(html->pool, "src/urpack/repo/page/templates", name),
		   *filled = "";

	if (!html->failed &&
	    !template_fill(html->pool, asset_text(path), escape, values, &filled, html->err))
		html->failed = true;
	return filled;
}

const char *html_fill(struct html *html, const char *name, const struct template_value *values)
{
	return fill(html, name, escape_html, values);
}

const char *html_file(struct html *html, const char *name)
{
	return html_fill(html, name, (const struct template_value[]){ { 0 } });
}

static bool escape_word(struct buffer *out, const char *value)
{
	return escape_nothing(out, shell_word(out->pool, value));
}

const char *html_commands(struct html *html, const char *name, struct command_words words)
{
	const struct template_value values[] = {
		TEXT("URL", html->indexes->base_url),
		TEXT("NAME", html->indexes->listing->name),
		TEXT("PACKAGE", words.package),
		TEXT("PATH", words.file),
		TEXT("FILE", words.file ? path_name(words.file) : NULL),
		TEXT("SHA256", words.sha256),
		{ 0 },
	};

	return fill(html, text_format(html->pool, "commands/%s.txt", name), escape_word, values);
}

const char *html_scope(struct html *html, struct scope scope)
{
	const char *const groups[] = { "method", "system", "backend", "release" };
	const char *const lists[] = { scope.method, scope.system, scope.backend, scope.release };
	struct buffer out = { .pool = html->pool };

	for (size_t i = 0; i < COUNT(groups); i++) {
		if (!lists[i])
			continue;
		buffer_format(&out, " data-%s=\"", groups[i]);
		escape_html(&out, lists[i]);
		buffer_format(&out, "\"");
	}
	return buffer_text(&out);
}

void html_step(struct html *html, struct buffer *out, struct step step)
{
	HTML_ADD(html, out, "step.html", MARKUP("SCOPE", html_scope(html, step.scope)),
		 TEXT("TITLE", step.title), MARKUP("BEFORE", step.before ? step.before : ""),
		 TEXT("COMMANDS", text_trim(html->pool, step.commands)),
		 MARKUP("AFTER", step.after ? step.after : ""));
}

const char *html_note(struct html *html, struct scope scope, const char *text)
{
	return HTML_FILL(html, "note.html", MARKUP("SCOPE", html_scope(html, scope)),
			 TEXT("TEXT", text));
}

const char *html_list(struct html *html, struct names names)
{
	struct buffer out = { .pool = html->pool };

	for (size_t i = 0; i < names.count; i++) {
		if (i > 0)
			buffer_format(&out, "%s", i + 1 < names.count ? ", " : " and ");
		buffer_format(&out, "%s", names.items[i]);
	}
	return buffer_text(&out);
}
