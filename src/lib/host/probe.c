#include "lib/host/probe.h"

#include <string.h>

#include "lib/base/text.h"

#define GUARD_PREFIX "oneapi-ur: "

enum {
	GIST_LINES = 4,
	GIST_WIDTH = 300
};

/* The loader tells of each backend, and most of them are not installed. */
static bool is_loader_chatter(const char *line, const char *adapter)
{
	if (!text_starts(line, "<LOADER>[INFO]"))
		return false;
	return !adapter || !strstr(line, adapter) || !strstr(line, "failed");
}

/* Without its advice, which is to run doctor. */
static const char *guards_cause(struct pool *pool, const char *line)
{
	line += strlen(GUARD_PREFIX);
	return text_capture(pool, line, "^(.*); run '") ?: line;
}

const char *probe_gist(struct pool *pool, const char *messages, const char *adapter)
{
	struct names lines = names_split(pool, messages, "\n"), guard = { 0 }, errors = { 0 };
	const char *last = "";

	FOR_EACH(line, lines) {
		const char *text =
			text_trim(pool, pool_copy(pool, *line, strnlen(*line, GIST_WIDTH)));

		if (!*text || is_loader_chatter(text, adapter))
			continue;
		last = text;
		if (text_starts(text, GUARD_PREFIX))
			names_add_once(pool, &guard, guards_cause(pool, text));
		else if (errors.count < GIST_LINES &&
			 (strcasestr(text, "error") || strstr(text, "what()")))
			names_add_once(pool, &errors, text);
	}
	names_extend(pool, &errors, guard);
	return errors.count ? names_join(pool, errors, "; ") : last;
}

const char *probe_mishap(struct pool *pool, const struct process_result *result,
			 unsigned time_limit)
{
	if (result->timed_out)
		return text_format(pool, "gave no answer in %u s", time_limit);
	if (result->signal)
		return text_format(pool, "crashed (%s)", strsignal(result->signal));
	return result->exit_code ? text_format(pool, "exited with status %d", result->exit_code)
				 : NULL;
}

/* The child prints one JSON object a line, so that what it learnt before a crash is kept. */
json_t *probe_ask(struct pool *pool, struct probe_options options, struct names words,
		  const char *adapter, struct probe_end *end)
{
	struct process process = { .time_limit = options.time_limit };
	json_t *facts = json_keep(pool, json_object());
	struct process_result result;
	struct error err;

	names_add_all(pool, &process.argv, "/proc/self/exe", PROBE_WORD, NULL);
	names_extend(pool, &process.argv, words);
	names_extend(pool, &process.environment, options.environment);
	if (!process_run(pool, &process, &result, &err)) {
		*end = (struct probe_end){ false, "did not start", text_copy(pool, err.cause) };
		return facts;
	}

	struct names lines = names_split(pool, result.output, "\n");

	FOR_EACH(line, lines)
		json_object_update(facts, json_keep(pool, json_loads(*line, 0, NULL)));

	const char *step = json_get_text(facts, "step");
	const char *mishap = probe_mishap(pool, &result, options.time_limit);

	*end = (struct probe_end){ .started = step,
				   .said = probe_gist(pool, result.errors, adapter) };
	if (!text_equal(step, "end"))
		end->mishap = text_format(pool, "%s, in %s", mishap ? mishap : "ended early",
					  step ? step : "the dynamic linker");
	return facts;
}

int probe_number(const json_t *facts, const char *key)
{
	return (int)json_integer_value(json_object_get(facts, key));
}
