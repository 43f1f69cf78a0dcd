#include "node/flags/archs.h"
#include "node/flags/flags.h"

static json_t *toolkit_json(const struct toolkit *toolkit)
{
	if (!toolkit->root)
		return json_null();
	return json_pack("{so so}", "root", json_text(toolkit->root), "version",
			 json_text(toolkit->version));
}

static json_t *choice_json(const struct choice *choice)
{
	const struct aim *aim = &choice->aim;

	return json_pack("{ss so so so so so so}", "name", choice->backend->name, "archs",
			 json_names(choice->archs), "targets", json_names(aim->targets),
			 "just_in_time", json_names(aim->just_in_time), "toolkit",
			 toolkit_json(&aim->toolkit), "path", json_text(aim->path),
			 "wrapper_reason", json_text(aim->wrapper_reason));
}

json_t *flags_json(const struct flags *flags)
{
	AUTO_POOL struct pool pool = { 0 };
	json_t *each = json_array();
	/* Five keys at the top are older than "backends", and speak of the default backend. */
	struct aim aim = { 0 };

	FOR_EACH(choice, flags->choices) {
		json_array_append_new(each, choice_json(choice));
		if (choice->backend == default_backend)
			aim = choice->aim;
	}
	return json_pack("{so so so so so so so so so so}", "flags",
			 json_names(choices_flags(&pool, flags->choices)), "archs",
			 json_names(archs_of(&pool, flags->choices)), "target",
			 json_text(aim.targets.count ? aim.targets.items[0] : NULL), "just_in_time",
			 json_names(aim.just_in_time), "toolkit", toolkit_json(&aim.toolkit),
			 "cuda_path", json_text(aim.path), "wrapper_reason",
			 json_text(aim.wrapper_reason), "backends", each, "launcher",
			 json_text(flags->launcher.program), "text", json_text(flags->text));
}
