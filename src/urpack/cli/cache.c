#include <stdint.h>

#include "urpack/builder/cache/cache.h"
#include "urpack/cli/commands.h"

enum {
	DAY = 24 * 60 * 60,
	DEFAULT_DAYS = 30
};

static const struct option_spec cache_options[] = {
	{ "cache", "DIR", "default: ~/.cache/urpack", false },
	{ "prune", NULL, "remove what was not used for 30 days, and what failed runs left", false },
	{ "older-than", "DAYS", "with --prune: in place of the 30", false },
	{ "all", NULL, "with --prune: all that no running build is using", false },
	{ 0 },
};

static bool read_cutoff(const struct arguments *args, time_t *cutoff, struct error *err)
{
	bool all = arguments_has(args, "all"), aged = arguments_has(args, "older-than");
	unsigned days = DEFAULT_DAYS;

	if ((all || aged) && !arguments_has(args, "prune"))
		return fail_usage(err, "add --prune", "--%s only says what to prune",
				  all ? "all" : "older-than");
	if (all && aged)
		return fail_usage(err, "give one of them", "--all and --older-than disagree");
	if (!arguments_number(args, "older-than", 36500, &days, err))
		return false;
	*cutoff = all ? (time_t)INT64_MAX : time(NULL) - (time_t)days * DAY;
	return true;
}

static json_t *describe(const struct cache_row *row)
{
	return json_pack("{ss ss ss sI so sb sb sb}", "name", row->name, "kind", row->kind, "what",
			 row->what, "bytes", (json_int_t)row->bytes, "last_used",
			 row->complete ? json_integer(row->used) : json_null(), "complete",
			 row->complete, "removed", row->removed, "in_use", row->in_use);
}

static void print_row(const struct cache_row *row)
{
	const char *state = row->removed ? " (removed)" : row->in_use ? " (in use)" : "";
	char day[32] = "-";
	struct tm parts;

	if (row->complete && localtime_r(&row->used, &parts))
		strftime(day, sizeof(day), "%F", &parts);
	printf("%-8s %9.1f  %-10s  %s%s\n", row->kind, (double)row->bytes / 1e6, day, row->what,
	       state);
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	bool prune = arguments_has(args, "prune");
	json_t *entries = json_keep(pool, json_array());
	struct cache_rows rows;
	long long kept = 0, freed = 0;
	const char *directory;
	time_t cutoff;

	(void)status;
	if (!read_cutoff(args, &cutoff, err) || !inputs_cache(pool, args, &directory, err) ||
	    !cache_list(pool, directory, &rows, err) ||
	    (prune && !cache_prune(directory, rows, cutoff, err)))
		return false;
	FOR_EACH(row, rows) {
		*(row->removed ? &freed : &kept) += row->bytes;
		json_array_append_new(entries, describe(row));
	}
	if (arguments_has(args, "json")) {
		json_print(json_pack("{so sO sI sI}", "cache", json_text(directory), "entries",
				     entries, "bytes", (json_int_t)kept, "freed",
				     (json_int_t)freed));
		return true;
	}
	if (rows.count)
		printf("%-8s %9s  %-10s  %s\n", "KIND", "MB", "LAST USED", "WHAT");
	FOR_EACH(row, rows)
		print_row(row);
	if (prune)
		printf("freed %.1f MB\n", (double)freed / 1e6);
	printf("%s holds %.1f MB\n", directory, (double)kept / 1e6);
	return true;
}

const struct command cache_command = {
	.name = "cache",
	.summary = "Show what the cache holds, or prune it",
	.options = { cache_options },
	.run = run,
};
