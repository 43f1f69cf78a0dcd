/* Downloads what the manifest pins for a machine that lacks it: SDKs and the conda compiler. */
#include "urpack/builder/toolchain/toolchain.h"

#include "lib/base/directory.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "urpack/archive/unpack.h"
#include "urpack/io/download.h"

static const char *choose(struct pool *pool, const char *name, void *kept)
{
	return text_capture(pool, name, kept);
}

static bool fill_from_archives(struct pool *pool, struct cache_entry *entry, const void *data,
			       struct error *err)
{
	const struct sdk_download *wanted = data;

	FOR_EACH(pin, wanted->archives) {
		struct download download = { .sha256 = pin->sha256,
					     .path = path_join(pool, entry->scratch, "archive"),
					     .remedy = wanted->remedy };
		const char *sha256;

		if (!pin->url || !pin->sha256)
			break;
		names_add(pool, &download.urls, pin->url);
		names_extend(pool, &download.urls, pin->mirrors);
		if (!download_run(pool, &download, &sha256, err))
			return false;
		if (!unpack_archive(download.path, entry->tree, choose, (void *)wanted->kept, err))
			return fail_in(err, "%s", url_public(pool, pin->url));
	}
	return path_is_directory(entry->tree) ||
	       fail(err, wanted->remedy, "the manifest pins no url and sha256 for it");
}

/* conda's gcc gets a specs file that writes its prefix into the search path of all it links. */
static bool make_relocatable(struct pool *pool, const char *prefix, struct error *err)
{
	struct names specs = path_glob(pool, prefix, "lib/gcc/*/*/specs");

	FOR_EACH(file, specs)
		if (!directory_remove(*file, err))
			return false;
	return true;
}

static bool fill_from_conda(struct pool *pool, struct cache_entry *entry, const void *data,
			    struct error *err)
{
	const struct names *specs = &((const struct sdk_download *)data)->conda;
	struct process micromamba = { .time_limit = 3600 };

	/* Copies, so that damage to the entry does not spread to micromamba's own cache. */
	names_add_all(pool, &micromamba.argv, "micromamba", "create", "--yes", "--quiet",
		      "--always-copy", "--override-channels", "-c", "conda-forge", "--prefix",
		      entry->tree, NULL);
	names_extend(pool, &micromamba.argv, *specs);
	log_step("installing %s from conda-forge", names_join(pool, *specs, " "));
	return process_check(pool, &micromamba, NULL, err) &&
	       make_relocatable(pool, entry->tree, err);
}

struct cache_request pinned_request(struct pool *pool, const struct sdk_download *download)
{
	bool conda = download->conda.count;
	struct cache_request request = { .kind = conda ? "conda" : download->kind,
					 .what = download->what,
					 .downloads = true,
					 .fill = conda ? fill_from_conda : fill_from_archives,
					 .data = pool_copy(pool, download, sizeof(*download)) };

	names_extend(pool, &request.key, download->conda);
	FOR_EACH(pin, download->archives)
		names_add(pool, &request.key, pin->sha256 ? pin->sha256 : "");
	return request;
}

struct sdk_download pinned_compiler(const struct manifest *manifest)
{
	return (struct sdk_download){ .what = "the conda compiler",
				      .conda = manifest->conda_compiler,
				      .kind = "conda",
				      .remedy = "list toolchain.conda.compiler in the manifest" };
}
