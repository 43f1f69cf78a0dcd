/* What build and pack print with --json. Scripts take each of "files" for an adapter's. */
#include "urpack/pack/output.h"

#include "lib/base/path.h"

static json_t *size_of(const struct output_file *file)
{
	return file->sha256 ? json_integer((json_int_t)file->size) : json_null();
}

static json_t *adapter_files(struct output_files files)
{
	json_t *rows = json_array();

	FOR_EACH(file, files)
		if (file->kind != PACKAGE_NODE && !file->unchanged)
			json_array_append_new(
				rows,
				json_pack("{so ss ss ss so so}", "path", json_text(file->path),
					  "format", file->format, "backend",
					  file->item.backend->name, "oneapi_version",
					  file->item.release->version, "size", size_of(file),
					  "sha256", json_text(file->sha256)));
	return rows;
}

static json_t *node_json(const struct output_file *file)
{
	return json_pack("{so ss so so}", "path", json_text(file->path), "format", file->format,
			 "size", size_of(file), "sha256", json_text(file->sha256));
}

static json_t *unchanged_json(const struct output_file *file)
{
	return json_pack("{ss ss ss ss ss}", "file", path_name(file->path), "format", file->format,
			 "backend", file->item.backend->name, "oneapi_version",
			 file->item.release->version, "release", file->release);
}

json_t *output_result(json_t *items, struct output_files files)
{
	json_t *node_files = json_array(), *unchanged = json_array();

	FOR_EACH(file, files) {
		if (file->kind == PACKAGE_NODE && !file->unchanged)
			json_array_append_new(node_files, node_json(file));
		else if (file->kind != PACKAGE_NODE && file->unchanged)
			json_array_append_new(unchanged, unchanged_json(file));
	}
	return json_pack("{sO* so so so}", "items", items, "files", adapter_files(files),
			 "node_files", node_files, "unchanged", unchanged);
}
