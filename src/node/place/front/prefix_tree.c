#include "node/place/front/prefix_tree.h"

#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "node/place/files/workspace.h"
#include "node/place/reconcile.h"

struct prefix_job {
	struct placement *run;
	struct followed_path top;
	struct libdir libdir;
	const char *draft; /* the name under which each file is first written, in its directory */
};

/* The user has named the directory, so any link on the way to it is followed. */
static struct prefix_job open_tree(struct placement *run, const char *directory, bool create)
{
	struct first_failure *failure = pool_alloc(run->pool, sizeof(*failure));
	const struct folder job = { .pool = run->pool, .failure = failure };
	struct prefix_job tree = { .run = run };
	struct error err;

	if (create && !directory_create(directory, &err))
		folder_fail(&job, "%s", err.cause);
	tree.top = route_follow(&job, NULL, directory);

	const struct oneapi_candidate candidate = { tree.top.real, "lib", ONEAPI_FLAT, NULL };
	struct followed_path lib = { .real = oneapi_candidate_path(run->pool, &candidate) };

	lib.folder = create ? folder_add_directory(&tree.top.folder, "lib")
			    : folder_open(&tree.top.folder, "lib");
	if (create && lib.folder.fd < 0)
		folder_fail(&job, "%s must be a directory, and not a link", lib.real);
	tree.libdir = libdir_describe(run, &candidate, &lib);
	tree.draft = text_format(run->pool, "%sdraft", tree.libdir.hidden);
	return tree;
}

static bool finish(const struct prefix_job *tree)
{
	const char *message = tree->top.folder.failure->message;

	return !message || placement_fail(tree->run, "%s", message);
}

static void refuse_runtime(const struct prefix_job *tree)
{
	if (libdir_has_runtime_files(&tree->libdir))
		folder_fail(&tree->top.folder,
			    "%s holds a oneAPI runtime; give it as --oneapi-root instead",
			    tree->top.real);
}

/* The directory that holds a file of the tree. */
static struct folder directory_of(const struct prefix_job *tree, const char *path, bool create)
{
	struct pool *pool = tree->run->pool;
	struct names parts = names_split(pool, path, "/");
	struct followed_path route = tree->top;

	for (size_t i = 0; i + 1 < parts.count && route.folder.fd >= 0; i++) {
		if (create)
			folder_add_directory(&route.folder, parts.items[i]);
		route = route_follow(&route.folder, NULL,
				     path_join(pool, route.real, parts.items[i]));
		if (route_leaves(&route, tree->top.real))
			folder_fail(&route.folder,
				    "a link that another user can change leads from %s to %s",
				    tree->top.real, route.real);
	}
	if (create && route.folder.fd < 0)
		folder_fail(&route.folder, "%s must be a directory", route.real);
	return route.folder;
}

static void write_file(const struct prefix_job *tree, const char *path, struct bytes content)
{
	bool is_program = text_starts(path, "bin/") || text_starts(path, "libexec/") ||
			  text_starts(path, "lib/libur_adapter_");
	struct folder folder = directory_of(tree, path, true);

	folder_remove(&folder, tree->draft);
	folder_write(&folder, tree->draft, is_program ? 0755 : 0644, content);
	folder_move(&folder, tree->draft, &folder, path_name(path));
}

static struct names files_of_prefix(const struct placement *run)
{
	struct names files = { 0 };

	names_add(run->pool, &files, ONEAPI_ROOT_RECORD);
	names_extend(run->pool, &files, run->profile->tree_files);
	return files;
}

static void refuse_to_overwrite(const struct prefix_job *tree)
{
	struct names files = files_of_prefix(tree->run);

	if (folder_has(&tree->libdir.folder, tree->libdir.receipt_name))
		return;
	FOR_EACH(path, files) {
		struct folder folder = directory_of(tree, *path, false);

		if (folder_has(&folder, path_name(*path)))
			folder_fail(&folder,
				    "%s/%s is not ours; give --prefix a directory of its own",
				    tree->top.real, *path);
	}
}

/* The payload has what users load last, when all that it needs is there. */
static void write_files(const struct prefix_job *tree, struct tree_files payload, const char *root)
{
	struct pool *pool = tree->run->pool;

	write_file(tree, ONEAPI_ROOT_RECORD, text_bytes(text_format(pool, "%s\n", root)));
	FOR_EACH(file, payload) {
		struct buffer content = { .pool = pool };

		/* A script that plain sh sources cannot find out where it is. */
		if (text_equal(file->path, "env.sh"))
			buffer_format(&content, "ONEAPI_UR_PREFIX=%s\n",
				      shell_word(pool, tree->top.real));
		buffer_add(&content, file->content.data, file->content.size);
		write_file(tree, file->path, buffer_bytes(&content));
	}
}

static void report_installed(const struct prefix_job *tree, const struct oneapi *runtime)
{
	const struct profile *profile = tree->run->profile;
	struct pool *pool = tree->run->pool;

	placement_say(tree->run,
		      "installed into %s, for the runtime in %s. To use it:\n"
		      "  . %s\n"
		      "or\n"
		      "  module use %s && module load %s-%s/%s",
		      tree->top.real, runtime->library_directory,
		      shell_word(pool, path_join(pool, tree->top.real, "env.sh")),
		      shell_word(pool, path_join(pool, tree->top.real, "modulefiles")),
		      profile->stem, profile->backend->name, profile->receipt.oneapi_version);
}

static struct decision decide_to_install(const struct unified *none)
{
	const struct libdir_request request = { .goal = GOAL_SYNC, .runtime.fits = true };
	const struct folder *folder = &none->libdir->folder;
	struct decision decision = reconcile_look(none, &request);

	if (decision.reason)
		folder_fail(folder, "cannot use %s: %s", folder->path, decision.reason);
	return decision;
}

static bool preview_install(const struct prefix_job *tree, const char *prefix,
			    const struct oneapi *runtime)
{
	struct unified none = unified_open(&tree->libdir);
	struct decision decision = decide_to_install(&none);

	if (!finish(tree))
		return false;
	if (decision.newer_version)
		reconcile_report_newer(&decision, prefix);
	else
		placement_say(tree->run, "would install into %s, for the runtime in %s", prefix,
			      runtime->library_directory);
	return true;
}

bool prefix_tree_install(struct placement *run, const char *prefix, struct tree_files payload,
			 const char *root, const struct oneapi *runtime)
{
	struct prefix_job tree = open_tree(run, prefix, false);
	struct workspace workspace;

	if (strpbrk(prefix, ":;"))
		return placement_fail(run, "LD_LIBRARY_PATH cannot hold %s, which has a ':' or ';'",
				      prefix);
	refuse_runtime(&tree);
	refuse_to_overwrite(&tree);
	if (!finish(&tree))
		return false;
	if (run->dry_run)
		return preview_install(&tree, prefix, runtime);
	tree = open_tree(run, prefix, true);
	if (!workspace_open(run, &tree.libdir.folder, tree.libdir.hidden, &workspace))
		return finish(&tree);

	struct unified none = unified_open(&tree.libdir);
	struct decision decision = decide_to_install(&none);

	reconcile_carry_out(&decision, &none, &workspace.folder);
	if (!decision.newer_version)
		write_files(&tree, payload, root);
	workspace_close(&workspace);
	if (!finish(&tree))
		return false;
	if (decision.newer_version)
		reconcile_report_newer(&decision, tree.top.real);
	else
		report_installed(&tree, runtime);
	return true;
}

static void remove_files(const struct prefix_job *tree)
{
	struct names files = files_of_prefix(tree->run);
	struct pool *pool = tree->run->pool;

	FOR_EACH(path, files) {
		struct folder folder = directory_of(tree, *path, false);

		folder_remove(&folder, path_name(*path));
		folder_remove(&folder, tree->draft);
	}
	FOR_EACH(path, files) {
		for (const char *above = *path; strchr(above, '/');) {
			above = path_parent(pool, above);

			struct folder folder = directory_of(tree, above, false);

			folder_remove_empty(&folder, path_name(above));
		}
	}
}

/* Whether the prefix had a receipt of ours. */
static bool remove_tree(const struct prefix_job *tree)
{
	const struct libdir_request request = { .goal = GOAL_REMOVE };
	const struct libdir *libdir = &tree->libdir;
	struct unified none = unified_open(libdir);
	struct workspace workspace;
	bool dry_run = tree->run->dry_run;

	refuse_runtime(tree);
	if (!dry_run && !workspace_open(tree->run, &libdir->folder, libdir->hidden, &workspace))
		return false;

	struct decision decision = reconcile_look(&none, &request);
	bool is_ours = decision.ownership.found.package != NULL;

	if (decision.reason)
		folder_fail(&libdir->folder, "cannot remove %s: %s", tree->top.real,
			    decision.reason);
	if (dry_run)
		return is_ours;
	if (is_ours) {
		remove_files(tree);
		reconcile_carry_out(&decision, &none, &workspace.folder);
	}
	workspace_close(&workspace);
	return is_ours;
}

bool prefix_tree_uninstall(struct placement *run, const char *prefix)
{
	struct prefix_job tree = open_tree(run, prefix, false);
	bool was_ours = libdir_has_our_files(&tree.libdir) && remove_tree(&tree);

	if (!run->dry_run)
		folder_remove_empty(&tree.top.folder, "lib");
	if (!finish(&tree))
		return false;
	/* This may well fail: it can be a mount point, or lie in a directory that is not the
	 * user's. */
	if (!run->dry_run)
		rmdir(prefix);
	if (!was_ours)
		placement_say(run, "nothing to remove in %s", prefix);
	else
		placement_say(run, "%s from %s", run->dry_run ? "would remove" : "removed", prefix);
	return true;
}

static void replace_link(const struct folder *folder, const char *name, const char *target)
{
	folder_remove(folder, name);
	folder_add_link(folder, name, target);
}

bool prefix_tree_extract(struct placement *run, const char *directory, struct tree_files payload)
{
	const char *file_name = run->profile->receipt.file_name;

	if (run->dry_run) {
		placement_say(run, "would unpack into %s", directory);
		return true;
	}

	struct prefix_job tree = open_tree(run, directory, true);

	write_file(&tree, path_join(run->pool, "lib", file_name), run->payload);
	replace_link(&tree.libdir.folder, tree.libdir.soname, file_name);
	replace_link(&tree.libdir.folder, tree.libdir.link_name, tree.libdir.soname);
	FOR_EACH(file, payload)
		write_file(&tree, file->path, file->content);
	if (!finish(&tree))
		return false;
	placement_say(run, "unpacked into %s", directory);
	return true;
}
