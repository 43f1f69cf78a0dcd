#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "lib/base/text.h"
#include "lib/model/receipt.h"
#include "urpack/cli/commands.h"
#include "urpack/model/release_status.h"

#define ROW "%-8s %-8s %-21s %-5s %-13s %-7s %s\n"

static bool read_receipt(struct pool *pool, const struct oneapi *oneapi,
			 const struct backend *backend, struct receipt *receipt)
{
	const char *name = receipt_file_name(pool, backend);

	return receipt_read(pool, file_text(pool, path_join(pool, oneapi->library_directory, name)),
			    receipt);
}

static bool is_used(struct pool *pool, const struct manifest *manifest, struct oneapis installed,
		    const struct backend *backend)
{
	struct receipt receipt;

	FOR_EACH(item, manifest->items)
		if (item->backend == backend)
			return true;
	FOR_EACH(oneapi, installed)
		if (read_receipt(pool, oneapi, backend, &receipt))
			return true;
	return false;
}

/* The packages that `oneapi` lacks. The backends that count are those of the manifest's items and
 * those placed in any of `installed`; with neither, the default one. */
static struct names missing_packages(struct pool *pool, const struct manifest *manifest,
				     struct oneapis installed, const struct oneapi *oneapi)
{
	const struct release *known = releases_find(manifest->releases, oneapi->version);
	const struct release release = { .version = oneapi->version };
	struct LIST_OF(const struct backend *) wanted = { 0 };
	struct names packages = { 0 };

	if (known && known->unavailable)
		return packages;
	FOR_EACH(backend, backends)
		if (is_used(pool, manifest, installed, *backend))
			LIST_ADD(pool, wanted, *backend);
	if (!wanted.count)
		LIST_ADD(pool, wanted, default_backend);
	FOR_EACH(backend, wanted) {
		struct item item = { .backend = *backend, .release = &release };

		if (!backend_is_linked_in(*backend, oneapi->version) &&
		    !oneapi_has_adapter(pool, NULL, oneapi, *backend))
			names_add(pool, &packages,
				  item_package_name(pool, &manifest->package, item));
	}
	return packages;
}

static const char *or_dash(const char *text)
{
	return text ? text : "-";
}

static void print_row(struct pool *pool, const struct release *release)
{
	const char *pin = NULL, *cuda = NULL;

	if (release->commit)
		pin = text_format(pool, "commit %.12s", release->commit);
	else if (release->archive.sha256)
		pin = text_format(pool, "sha256 %.12s", release->archive.sha256);
	if (release->cuda_oldest)
		cuda = release->cuda_newest ? text_format(pool, "%s to %s.x", release->cuda_oldest,
							  release->cuda_newest)
					    : text_format(pool, "from %s", release->cuda_oldest);
	printf(ROW, release->version, or_dash(release->tag), or_dash(pin),
	       or_dash(release->umf_version), or_dash(cuda),
	       or_dash(release_minimum_driver(release)), release_status(release));
}

static void print_notes(const struct release *release)
{
	if (release->unavailable || release->note)
		printf("%s: %s\n", release->version, release->unavailable ?: release->note);
	else if (release->stand_in)
		printf("%s: the stand-in was %s\n", release->version, release->stand_in);
}

static void print_missing(struct pool *pool, const struct manifest *manifest,
			  struct oneapis installed, const struct oneapi *oneapi)
{
	struct names packages = missing_packages(pool, manifest, installed, oneapi);

	if (!packages.count)
		return;
	printf("no adapter for oneAPI %s in %s; ", oneapi->version, oneapi->library_directory);
	if (oneapi_is_from_pip(pool, NULL, oneapi))
		printf("run 'urpack install --oneapi-root %s'", shell_word(pool, oneapi->prefix));
	else
		printf("install %s", names_join(pool, packages, " "));
	if (!releases_find(manifest->releases, oneapi->version))
		printf(" (to build it, pin its source with 'urpack update')");
	putchar('\n');
}

static void print_json(struct pool *pool, const struct manifest *manifest, struct oneapis installed)
{
	json_t *rows = json_array(), *runtimes = json_array();

	FOR_EACH(release, manifest->releases)
		json_array_append_new(rows, release_json(release));
	FOR_EACH(oneapi, installed) {
		if (!oneapi->version)
			continue;

		struct names missing = missing_packages(pool, manifest, installed, oneapi);

		json_array_append_new(runtimes, json_pack("{ss so so}", "oneapi_version",
							  oneapi->version, "library_directory",
							  json_text(oneapi->library_directory),
							  "missing_packages", json_names(missing)));
	}
	json_print(json_pack("{so so}", "releases", rows, "installed", runtimes));
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	struct manifest manifest;

	(void)status;
	if (!selection_manifest(pool, args, &manifest, err))
		return false;

	struct oneapis installed =
		oneapi_search(pool, NULL, oneapi_places(pool, NULL, manifest.package.oneapi_roots));

	if (arguments_has(args, "json")) {
		print_json(pool, &manifest, installed);
		return true;
	}
	printf(ROW, "oneAPI", "tag", "pin", "UMF", "CUDA", "driver", "checked");
	FOR_EACH(release, manifest.releases)
		print_row(pool, release);
	putchar('\n');
	FOR_EACH(release, manifest.releases)
		print_notes(release);
	FOR_EACH(oneapi, installed)
		if (oneapi->version)
			print_missing(pool, &manifest, installed, oneapi);
	return true;
}

const struct command list_command = {
	.name = "list",
	.summary = "Show the oneAPI releases, their pins, and how far each was checked",
	.options = { manifest_options },
	.run = run,
};
