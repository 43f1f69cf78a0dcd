#include "urpack/cli/selection_options.h"

#include "lib/base/path.h"

const struct option_spec manifest_options[] = {
	{ "manifest", "FILE", "default: ./manifest.json, else the built-in one", false },
	{ 0 },
};

const struct option_spec selection_options[] = {
	{ "oneapi", "YYYY.N|all", "default: the manifest's items, else the installed release",
	  false },
	{ "backend", backend_names + 1, "default: the manifest's items, else cuda", false },
	{ "oneapi-root", "DIR", "a oneAPI root, compiler/YYYY.N directory or flat prefix", false },
	{ 0 },
};

bool selection_manifest(struct pool *pool, const struct arguments *args, struct manifest *manifest,
			struct error *err)
{
	const char *path = arguments_value(args, "manifest");

	if (!path && path_is_file("manifest.json"))
		path = "manifest.json";
	return manifest_load(pool, path, manifest, err);
}

bool selection_read(struct pool *pool, const struct arguments *args, const struct backend *backend,
		    struct selection *selection, struct error *err)
{
	const char *backend_name = arguments_value(args, "backend");
	struct selection_request request = { .backend = backend,
					     .version = arguments_value(args, "oneapi"),
					     .root = arguments_value(args, "oneapi-root"),
					     .has_source = arguments_has(args, "source") };

	*selection = (struct selection){ 0 };
	if (!selection_manifest(pool, args, &selection->manifest, err))
		return false;
	if (backend_name && !backend_find(backend_name, &request.backend, err)) {
		err->usage = true;
		return false;
	}
	return selection_make(pool, request, selection, err);
}
