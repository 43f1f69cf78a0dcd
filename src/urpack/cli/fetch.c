#include "urpack/builder/build.h"
#include "urpack/cli/commands.h"

static json_t *describe(const struct fetched *fetched)
{
	return json_pack("{ss ss so sO so so}", "backend", fetched->item.backend->name,
			 "oneapi_version", fetched->item.release->version, "source_directory",
			 json_text(fetched->source.tree), "source", fetched->source.provenance,
			 "pin",
			 fetched->source.pin ? json_incref(fetched->source.pin) : json_null(),
			 "also", json_names(fetched->others));
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	json_t *items = json_keep(pool, json_array());
	bool as_json = arguments_has(args, "json");
	struct build_options options;
	struct selection selection;
	struct fetched *results;

	(void)status;
	if (!inputs_read(pool, args, &selection, &options, err) ||
	    !fetch_all(pool, &options, selection.items, &results, err))
		return false;
	for (const struct fetched *one = results; one < results + selection.items.count; one++) {
		inputs_print_pin(one->source.pin);
		json_array_append_new(items, describe(one));
		if (!as_json)
			printf("%s %s: the source, %s\n", one->item.backend->name,
			       one->item.release->version, names_join(pool, one->others, ", "));
	}
	if (as_json)
		json_print(json_pack("{so sO}", "cache", json_text(options.cache.directory),
				     "items", items));
	else
		printf("cache: %s\n", options.cache.directory);
	return true;
}

const struct command fetch_command = {
	.name = "fetch",
	.summary = "Download all that a build needs, so that build --offline works",
	.options = { manifest_options, selection_options, input_options },
	.run = run,
};
