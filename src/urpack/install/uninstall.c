/* Takes out what the installer placed. The receipt tells what that is, so nothing is built. */
#include "urpack/install/install.h"

#include <errno.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/receipt.h"
#include "node/place/front/prefix_tree.h"
#include "node/place/reconcile.h"
#include "urpack/pack/formats/tar.h"

/* Does what the installer that wrote the receipt does for --uninstall. */
static bool run_uninstall(struct pool *pool, const struct backend *backend,
			  const struct receipt *receipt, const char *place,
			  const struct install_options *options, struct names *messages,
			  struct error *err)
{
	const char *ending = text_format(pool, "-%s", receipt->oneapi_version);

	if (!text_ends(receipt->package, ending))
		return fail(err, NULL, "its package's name does not end in %s", ending);

	const char *module =
		text_format(pool, "%.*s/%s", (int)(strlen(receipt->package) - strlen(ending)),
			    receipt->package, receipt->oneapi_version);
	const struct profile profile = { .receipt = *receipt,
					 .backend = backend,
					 .tree_files =
						 tar_file_names(pool, receipt->package, module) };
	struct names problems = { 0 };
	struct placement run = { .pool = pool,
				 .profile = &profile,
				 .force = options->force,
				 .dry_run = options->dry_run,
				 .results = messages,
				 .problems = &problems };
	bool is_done = place ? reconcile_remove(&run, (struct names){ &place, 1 })
			     : prefix_tree_uninstall(&run, path_absolute(pool, options->prefix));

	if (!is_done)
		return fail(err, NULL, "%s", names_join(pool, problems, "\n"));
	FOR_EACH(problem, problems)
		fprintf(stderr, "%s\n", *problem);
	return true;
}

/* *found is false where there is none. A receipt that cannot be read is an error. */
static bool read_receipt(struct pool *pool, const char *path, struct receipt *receipt, bool *found,
			 struct error *err)
{
	*found = access(path, R_OK) == 0;
	if (!*found)
		return errno == ENOENT || errno == ENOTDIR ||
		       fail(err, "run this as a user who can", "cannot read %s: %m", path);
	if (!receipt_read(pool, file_text(pool, path), receipt) || !receipt->oneapi_version ||
	    !receipt->file_name || !receipt->sha256)
		return fail(err, "install again with --force, and then uninstall",
			    "cannot understand %s: it is damaged, or from a newer version", path);
	return true;
}

struct removal {
	struct uninstall_scope scope;
	const struct install_options *options;
	struct names *messages;
	const char *package; /* one whose adapter was met, and is not ours to remove */
	const char *wheel; /* likewise, of pip's */
};

/* `place` is NULL for a prefix. */
static bool remove_in(struct pool *pool, const char *libdir, const char *place,
		      struct removal *removal, struct error *err)
{
	const struct uninstall_scope scope = removal->scope;

	FOR_EACH(backend, backends) {
		const char *path = path_join(pool, libdir, receipt_file_name(pool, *backend));
		struct receipt receipt;
		bool found;

		if (scope.backend && scope.backend != *backend)
			continue;
		if (!read_receipt(pool, path, &receipt, &found, err))
			return false;
		if (!found || (scope.release && !text_equal(scope.release, receipt.oneapi_version)))
			continue;
		if (receipt.placed_by != RECEIPT_BY_INSTALLER) {
			removal->package = receipt.package;
			continue;
		}
		if (!run_uninstall(pool, *backend, &receipt, place, removal->options,
				   removal->messages, err))
			return false;
	}
	return true;
}

static struct names places_of(struct pool *pool, const struct manifest *manifest,
			      struct uninstall_scope scope)
{
	const struct oneapi *active = oneapi_active(pool);
	struct names places = { 0 };

	if (scope.root)
		names_add(pool, &places, scope.root);
	else if (active && (!scope.release || text_equal(scope.release, active->version)))
		names_add(pool, &places, active->prefix);
	else
		return oneapi_places(pool, NULL, manifest->package.oneapi_roots);
	return places;
}

static bool remove_at(struct pool *pool, const char *place, struct removal *removal,
		      struct error *err)
{
	struct names directories = path_glob(pool, place, LAYOUT_RELEASES "/" LAYOUT_ANY_VERSION);
	struct oneapis libdirs = oneapi_libdirs(pool, NULL, (struct names){ &place, 1 });

	/* The search skips a directory that it cannot enter, which would read as "nothing here". */
	names_add_all(pool, &directories, path_join(pool, place, LAYOUT_RELEASES),
		      path_join(pool, place, LAYOUT_REDIST), NULL);
	FOR_EACH(directory, directories)
		if (access(*directory, R_OK | X_OK) < 0 && errno == EACCES)
			return fail(err, "run this as a user who can", "cannot look into %s: %m",
				    *directory);
	FOR_EACH(libdir, libdirs) {
		if (!remove_in(pool, libdir->library_directory, target_place(pool, libdir), removal,
			       err))
			return false;
		FOR_EACH(backend, backends)
			if (!removal->scope.backend || removal->scope.backend == *backend)
				removal->wheel = removal->wheel
							 ?: oneapi_adapter_wheel(pool, NULL, libdir,
										 *backend);
	}
	return true;
}

bool uninstall_adapters(struct pool *pool, const struct manifest *manifest,
			struct uninstall_scope scope, const struct install_options *options,
			struct names *messages, struct error *err)
{
	struct removal removal = { .scope = scope, .options = options, .messages = messages };
	struct names places =
		options->prefix ? (struct names){ 0 } : places_of(pool, manifest, scope);

	*messages = (struct names){ 0 };
	if (options->prefix &&
	    !remove_in(pool, path_join(pool, options->prefix, "lib"), NULL, &removal, err))
		return false;
	FOR_EACH(place, places)
		if (!messages->count && !remove_at(pool, *place, &removal, err))
			return false;
	if (removal.wheel && !messages->count)
		return fail(err, text_format(pool, "run 'pip uninstall %s'", removal.wheel),
			    "the adapter belongs to pip's package %s", removal.wheel);
	if (removal.wheel)
		names_add(
			pool, messages,
			text_format(pool, "the adapter of pip's package %s stays", removal.wheel));
	if (messages->count)
		return true;
	if (removal.package)
		return fail(err, "remove that package with the package manager",
			    "the adapter was placed by the package %s", removal.package);
	names_add(pool, messages,
		  text_format(pool, "nothing to remove in %s",
			      options->prefix ?: names_join(pool, places, ", ")));
	return true;
}
