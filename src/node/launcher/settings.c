#include "node/launcher/settings.h"

#include "lib/base/json.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* An open-source DPC++ keeps clang's name. */
const char *const settings_drivers[] = { "icpx", "icx", "dpcpp", "clang++", NULL };

const char *settings_text(struct pool *pool, const struct settings *settings)
{
	json_t *each = json_object();

	FOR_EACH(site, settings->backends)
		json_object_set_new(each, site->backend->name,
				    json_pack("{so so so so}", "gpus", json_names(site->gpus),
					      "targets", json_names(site->targets), "path_flag",
					      json_text(site->path_flag), "tuning_flag",
					      json_text(site->tuning_flag)));

	json_t *all = json_pack("{so so so}", "target_flags", json_names(settings->target_flags),
				"runtime_libraries", json_names(settings->runtime_libraries),
				"backends", each);

	return json_format(pool, json_keep(pool, all));
}

bool settings_read(struct pool *pool, const char *program, struct settings *settings,
		   struct error *err)
{
	const char *directory = path_parent(pool, path_parent(pool, program));
	const char *path = path_join(pool, directory, SETTINGS_FILE);
	const json_t *all = json_keep(pool, json_load_file(path, 0, NULL));
	const char *compiler = path_link_target(pool, path_join(pool, directory, COMPILER_LINK));

	*settings = (struct settings){
		.directory = directory,
		.target_flags = json_get_names(pool, all, "target_flags"),
		.runtime_libraries = json_get_names(pool, all, "runtime_libraries"),
	};
	if (!compiler || !settings->target_flags.count)
		return fail(err, "run the 'flags' command that made this launcher again",
			    "the launcher in %s is damaged", directory);
	settings->compiler = path_join(pool, path_parent(pool, compiler), path_name(program));
	settings->tools = path_join(pool, path_parent(pool, compiler), "compiler");
	if (!path_is_directory(settings->tools)) /* an open-source DPC++ */
		settings->tools = path_parent(pool, compiler);
	FOR_EACH(backend, backends) {
		const json_t *one =
			json_object_get(json_object_get(all, "backends"), (*backend)->name);

		if (one)
			LIST_ADD(pool, settings->backends,
				 { *backend, json_get_names(pool, one, "gpus"),
				   json_get_names(pool, one, "targets"),
				   json_get_text(one, "path_flag"),
				   json_get_text(one, "tuning_flag") });
	}
	return true;
}
