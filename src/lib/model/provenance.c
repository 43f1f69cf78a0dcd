#include "lib/model/provenance.h"

bool provenance_read(struct pool *pool, const char *text, struct provenance *provenance,
		     struct error *err)
{
	json_t *record = text ? json_keep(pool, json_loads(text, 0, NULL)) : NULL;
	json_t *library = json_object_get(record, "library");
	json_t *layout = json_object_get(library, "layout");
	const json_t *floors = json_object_get(record, "floors");

	*provenance = (struct provenance){ 0 };
	/* Another program's package may have a file of that name too. */
	if (!json_object_get(record, "urpack"))
		return true;
	if (json_integer_value(json_object_get(record, "format")) != PROVENANCE_FORMAT)
		return fail(err, "upgrade urpack", "its provenance record is not of format %d",
			    PROVENANCE_FORMAT);
	*provenance = (struct provenance){
		.record = record,
		.backend = json_get_text(record, "backend"),
		.oneapi_version = json_get_text(record, "oneapi_version"),
		.arch = json_get_text(record, "arch"),
		.file_name = json_get_text(library, "file"),
		.sha256 = json_get_text(library, "sha256"),
		.loader = json_get_text(library, "loader"),
		.umf_soname = json_get_text(library, "umf_soname"),
		.guarded = json_is_true(json_object_get(library, "guard")),
		.layout = json_is_object(layout) ? layout : NULL,
		.floors = { .glibc = json_get_text(floors, "glibc"),
			    .glibcxx = json_get_text(floors, "glibcxx"),
			    .cxxabi = json_get_text(floors, "cxxabi"),
			    .driver = json_get_text(floors, "driver") },
	};
	return true;
}
