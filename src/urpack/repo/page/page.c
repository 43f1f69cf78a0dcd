/* index.html. It holds everything; its script only hides what the reader did not choose. */
#include "urpack/repo/page/page_facts.h"
#include "urpack/repo/page/page_picker.h"
#include "urpack/repo/page/page_steps.h"
#include "urpack/repo/page/page_tables.h"

static const char *verify_section(struct html *html)
{
	struct buffer step = { .pool = html->pool };

	if (!html->indexes->signer)
		return html_file(html, "unsigned.html");
	html_step(html, &step,
		  (struct step){ .title = "Check a FILE that you downloaded",
				 .before = facts_of_keys(html),
				 .commands =
					 html_commands(html, "verify", (struct command_words){ 0 }),
				 .after = html_file(html, "after-verify.html") });
	return HTML_FILL(html, "verify.html", MARKUP("STEP", buffer_text(&step)));
}

bool page_add(struct indexes *indexes, const struct manifest *manifest, struct error *err)
{
	struct html html = { indexes, manifest, indexes->pool, false, err };
	struct routes routes = routes_of(indexes->pool, indexes);
	const char *page = HTML_FILL(
		&html, "page.html", TEXT("NAME", indexes->listing->name),
		TEXT("VENDOR", manifest->package.vendor),
		TEXT("TRUST", indexes->signer ? "signed" : "unsigned"),
		MARKUP("STYLE", html_file(&html, "page.css")),
		MARKUP("SCRIPT", html_file(&html, "page.js")),
		MARKUP("PICKER", page_picker(&html, routes)),
		MARKUP("ADAPTERS", page_adapter_rows(&html, routes)),
		MARKUP("WAY_OUT", page_way_out(&html)), MARKUP("ROUTES", page_steps(&html, routes)),
		MARKUP("FILES", page_file_rows(&html)), MARKUP("VERIFY", verify_section(&html)),
		MARKUP("SOURCES", page_source_rows(&html, routes)));

	indexes_add(indexes, "index.html", text_bytes(page));
	return !html.failed;
}
