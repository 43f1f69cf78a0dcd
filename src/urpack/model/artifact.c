#include "urpack/model/artifact.h"

#include "lib/model/version.h"

static json_t *or_null(json_t *value)
{
	return value ? json_deep_copy(value) : json_null();
}

json_t *lacking_mends_json(struct lacking_mends mends)
{
	json_t *list = json_array();

	FOR_EACH(mend, mends)
		json_array_append_new(list,
				      json_pack("{ss ss ss ss so}", "name", mend->name, "summary",
						mend->summary, "corrects",
						mend->speed_only ? "speed" : "results", "reason",
						mend->reason, "detail", json_text(mend->detail)));
	return list;
}

static json_t *source_record(const struct artifact *artifact)
{
	if (!artifact->source)
		return json_null();

	json_t *source = json_deep_copy(artifact->source);
	json_t *mends = json_array(), *dropped = json_array(), *patches = json_array();

	FOR_EACH(mend, artifact->mends)
		json_array_append_new(
			mends, json_pack("{ss ss}", "name", mend->name, "summary", mend->summary));
	FOR_EACH(mend, artifact->mends_dropped)
		json_array_append_new(
			dropped, json_pack("{ss ss}", "name", mend->name, "reason", mend->reason));
	FOR_EACH(patch, artifact->patches)
		json_array_append_new(patches, json_pack("{so ss}", "name", json_text(patch->name),
							 "sha256", patch->sha256));
	json_object_set_new(source, "mends", mends);
	json_object_set_new(source, "mends_off", json_names(artifact->mends_off));
	json_object_set_new(source, "mends_dropped", dropped);
	json_object_set_new(source, "mends_lacking", lacking_mends_json(artifact->mends_lacking));
	json_object_set_new(source, "patches", patches);
	return source;
}

json_t *artifact_provenance(const struct artifact *artifact)
{
	const struct floors *floors = &artifact->floors;
	json_t *library =
		json_pack("{ss ss sI ss so so so so}", "file", artifact->file_name, "soname",
			  artifact->soname, "size", (json_int_t)artifact->library.size, "sha256",
			  artifact->sha256, "build_id", json_text(artifact->build_id), "umf_soname",
			  json_text(artifact->umf_soname), "needed", json_names(artifact->needed),
			  "tables", json_names(artifact->tables));
	json_t *needs = json_pack("{so so so so}", "glibc", json_text(floors->glibc), "glibcxx",
				  json_text(floors->glibcxx), "cxxabi", json_text(floors->cxxabi),
				  "driver", json_text(floors->driver));

	json_object_set_new(library, "loader", json_text(artifact->loader));
	json_object_set_new(library, "guard", json_boolean(artifact->guarded));
	json_object_set_new(library, "layout", or_null(artifact->layout));
	return json_pack("{si ss ss ss ss so so so so}", "format", PROVENANCE_FORMAT, "urpack",
			 URPACK_VERSION, "backend", artifact->item.backend->name, "oneapi_version",
			 artifact->item.release->version, "arch", artifact->arch->name, "library",
			 library, "floors", needs, "source", source_record(artifact), "toolchain",
			 or_null(artifact->toolchain));
}
