#include "node/place/node_home.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/node_program.h"
#include "node/place/files/workspace.h"
#include "node/place/ownership.h"

#define PROGRAM_PATH "bin/" NODE_PROGRAM

static const char *runtime_prefix(const struct libdir *libdir)
{
	return layout_prefix_of(libdir->pool, libdir->oneapi.library_directory);
}

static const char *link_target(const struct libdir *libdir)
{
	return text_format(libdir->pool, "../%s/" NODE_HOME "/" PROGRAM_PATH,
			   path_name(libdir->oneapi.library_directory));
}

/* The runtime's bin. One that is a link, or beside a directory not named lib, is not used. */
static struct folder open_bin(const struct libdir *libdir, struct first_failure *failure)
{
	const struct folder job = { libdir->pool, failure, -1, "" };
	const char *prefix = runtime_prefix(libdir), *path = path_join(libdir->pool, prefix, "bin");

	if (text_equal(prefix, libdir->oneapi.library_directory))
		return job;

	struct followed_path route = route_follow(&job, libdir->run->system_root, path);

	return text_equal(route.real, path) ? route.folder : job;
}

static bool is_current(const struct libdir *libdir, struct bytes program)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct folder home = folder_open(&libdir->folder, NODE_HOME),
		      bin = folder_open(&home, "bin");
	struct bytes found;

	return folder_map(&scratch, &bin, NODE_PROGRAM, &found) && found.size == program.size &&
	       memcmp(found.data, program.data, program.size) == 0;
}

static void prepare(const struct libdir *libdir, const struct folder *workspace,
		    struct tree_files payload)
{
	struct folder home = folder_add_directory(workspace, NODE_HOME);
	struct folder bin = folder_add_directory(&home, "bin"),
		      lib = folder_add_directory(&home, "lib");
	struct folder libraries = folder_add_directory(&lib, NODE_PROGRAM);

	FOR_EACH(file, payload) {
		if (text_equal(file->path, PROGRAM_PATH))
			folder_write(&bin, NODE_PROGRAM, 0755, file->content);
		else if (text_starts(file->path, "lib/" NODE_PROGRAM "/"))
			folder_write(&libraries, path_name(file->path), 0644, file->content);
	}
	/* With this record, oneapi-ur needs no oneAPI to be loaded. */
	folder_write(&home, ONEAPI_ROOT_RECORD, 0644,
		     text_bytes(text_format(libdir->pool, "%s\n", runtime_prefix(libdir))));
}

static void replace(const struct libdir *libdir, struct tree_files payload)
{
	const struct folder *folder = &libdir->folder;
	struct workspace workspace;

	if (!workspace_open(libdir->run, folder, libdir->hidden, &workspace))
		return;
	if (!folder_has(folder, libdir->receipt_name))
		folder_fail(folder, "another run has just removed the adapter from %s",
			    folder->path);
	prepare(libdir, &workspace.folder, payload);
	workspace_remove_node_home(folder);
	folder_move(&workspace.folder, NODE_HOME, folder, NODE_HOME);
	folder_sync(folder);
	workspace_close(&workspace);
}

const char *node_home_install(const struct libdir *libdir, struct tree_files payload)
{
	const struct tree_file *program = NULL;
	struct first_failure ignored = { 0 };

	FOR_EACH(file, payload)
		if (text_equal(file->path, PROGRAM_PATH))
			program = file;
	if (!program)
		return NULL;
	if (!is_current(libdir, program->content)) {
		/* An adapter that is in place needs no write access. */
		if (!folder_is_writable(&libdir->folder))
			return NULL;
		replace(libdir, payload);
	}
	if (folder_has_failed(&libdir->folder))
		return NULL;

	struct folder bin = open_bin(libdir, &ignored);

	if (bin.fd >= 0 && !folder_has(&bin, NODE_PROGRAM))
		folder_add_link(&bin, NODE_PROGRAM, link_target(libdir));
	if (folder_links_to(&bin, NODE_PROGRAM, link_target(libdir)))
		return path_join(libdir->pool, bin.path, NODE_PROGRAM);
	return path_join(libdir->pool, libdir->folder.path, NODE_HOME "/" PROGRAM_PATH);
}

static bool serves_another_backend(const struct libdir *libdir)
{
	struct receipt receipt;

	FOR_EACH(backend, backends)
		if (*backend != libdir->run->profile->backend &&
		    ownership_read_receipt(libdir, *backend, &receipt) &&
		    receipt.placed_by == RECEIPT_BY_INSTALLER)
			return true;
	return false;
}

void node_home_remove(const struct libdir *libdir)
{
	struct first_failure closed = { 0 };

	if (!folder_has(&libdir->folder, NODE_HOME) || serves_another_backend(libdir))
		return;

	struct folder bin = open_bin(libdir, &closed);

	bin.failure = libdir->folder.failure;
	if (folder_links_to(&bin, NODE_PROGRAM, link_target(libdir)))
		folder_remove(&bin, NODE_PROGRAM);
	workspace_remove_node_home(&libdir->folder);
}
