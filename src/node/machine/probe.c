#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>

#include "lib/base/text.h"
#include "node/machine/probe.h"

#define GUARD_PREFIX "oneapi-ur: "

enum {
	SUMMARY_LINES = 4,
	SUMMARY_WIDTH = 300
};

/* The loader logs a line for each backend, most of which are not installed. */
static bool is_loader_noise(const char *line, const char *adapter)
{
	if (!text_starts(line, "<LOADER>[INFO]"))
		return false;
	return !adapter || !strstr(line, adapter) || !strstr(line, "failed");
}

/* The guard's message without its advice to run doctor. */
static const char *cause_in_guard_line(struct pool *pool, const char *line)
{
	line += strlen(GUARD_PREFIX);
	return text_capture(pool, line, "^(.*); (run '|replace /)") ?: line;
}

const char *probe_summary(struct pool *pool, const char *messages, const char *adapter)
{
	struct names lines = names_split(pool, messages, "\n"), guard = { 0 }, errors = { 0 };
	const char *last = "";

	FOR_EACH(line, lines) {
		const char *text =
			text_trim(pool, pool_copy(pool, *line, strnlen(*line, SUMMARY_WIDTH)));

		if (!*text || is_loader_noise(text, adapter))
			continue;
		last = text;
		if (text_starts(text, GUARD_PREFIX))
			names_add_once(pool, &guard, cause_in_guard_line(pool, text));
		else if (errors.count < SUMMARY_LINES &&
			 (strcasestr(text, "error") || strstr(text, "what()")))
			names_add_once(pool, &errors, text);
	}
	names_extend(pool, &errors, guard);
	return errors.count ? names_join(pool, errors, "; ") : last;
}

const char *probe_failure(struct pool *pool, const struct process_result *result,
			  unsigned time_limit)
{
	if (result->timed_out)
		return text_format(pool, "gave no answer in %u s", time_limit);
	if (result->signal)
		return text_format(pool, "crashed (%s)", strsignal(result->signal));
	return result->exit_code ? text_format(pool, "exited with status %d", result->exit_code)
				 : NULL;
}

time_t probe_deadline_in(unsigned seconds)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + seconds;
}

bool probe_is_past_deadline(struct probe_options options)
{
	return options.deadline && probe_deadline_in(0) >= options.deadline;
}

unsigned probe_time_limit(struct probe_options options)
{
	time_t left = options.deadline - probe_deadline_in(0);

	if (!options.deadline || left >= options.time_limit)
		return options.time_limit;
	return left > 0 ? (unsigned)left : 1;
}

struct probe_options probe_options_with(struct pool *pool, struct probe_options options,
					struct names settings)
{
	struct names environment = { 0 };

	names_extend(pool, &environment, options.environment);
	names_extend(pool, &environment, settings);
	options.environment = environment;
	return options;
}

/* The child prints one JSON object a line, so that what it learnt before a crash is kept. */
json_t *probe_ask(struct pool *pool, struct probe_options options, struct names words,
		  const char *adapter, struct probe_end *end)
{
	struct process process = { .time_limit = probe_time_limit(options) };
	json_t *facts = json_keep(pool, json_object());
	struct process_result result;
	struct error err;

	names_add_all(pool, &process.argv, "/proc/self/exe", PROBE_WORD, NULL);
	names_extend(pool, &process.argv, words);
	names_extend(pool, &process.environment, options.environment);
	if (!process_run(pool, &process, &result, &err)) {
		*end = (struct probe_end){ .failure = "did not start",
					   .messages = text_copy(pool, err.cause) };
		return facts;
	}

	struct names lines = names_split(pool, result.output, "\n");

	FOR_EACH(line, lines)
		json_object_update(facts, json_keep(pool, json_loads(*line, 0, NULL)));

	const char *step = json_get_text(facts, "step");
	const char *failure = probe_failure(pool, &result, process.time_limit);

	*end = (struct probe_end){ .started = step,
				   .messages = probe_summary(pool, result.errors, adapter),
				   .timed_out = result.timed_out };
	if (!text_equal(step, "end"))
		end->failure = text_format(pool, "%s, in %s", failure ? failure : "ended early",
					   step ? step : "the dynamic linker");
	return facts;
}

int probe_number(const json_t *facts, const char *key)
{
	return (int)json_integer_value(json_object_get(facts, key));
}

struct probe_child child_start(void)
{
	struct probe_child child = { fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w"), NULL };

	if (!child.parent || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		_exit(1);
	/* A crash must not leave a core file. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	return child;
}

void child_report(const struct probe_child *child, const char *key, json_t *value)
{
	json_t *line = json_pack("{so}", key, value);

	json_dumpf(line, child->parent, JSON_COMPACT);
	fputc('\n', child->parent);
	fflush(child->parent);
	json_decref(line);
}

/* Not exit(): a library's destructors are one more place to hang. */
void child_finish(const struct probe_child *child)
{
	child_report(child, "step", json_string("end"));
	fflush(stdout);
	_exit(0);
}

static void *found_or_finish(const struct probe_child *child, void *found)
{
	if (!found) {
		child_report(child, "load_error", json_text(dlerror()));
		child_finish(child);
	}
	return found;
}

void child_load(struct probe_child *child, const char *const *names)
{
	child_report(child, "step", json_string("dlopen"));
	while (*names && !child->library)
		child->library = dlopen(*names++, RTLD_LAZY);
	found_or_finish(child, child->library);
}

bool child_has(const struct probe_child *child, const char *function)
{
	return dlsym(child->library, function);
}

void *child_enter(const struct probe_child *child, const char *function)
{
	child_report(child, "step", json_string(function));
	return found_or_finish(child, dlsym(child->library, function));
}
