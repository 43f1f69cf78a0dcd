#include "urpack/builder/source/source_tree.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/archive/unpack.h"
#include "urpack/io/copy.h"
#include "urpack/io/digest.h"

#define RUNTIME "unified-runtime"
#define XPTI "xpti"
#define MARKER_FILE "source/adapters/CMakeLists.txt"
#define WANTED "give a checkout or an archive of intel/llvm v6.2 or later, or of its " RUNTIME

/* Directly below either directory. */
static const char *const unused[] = { "test", "examples", "doc", ".github" };

static bool is_unused(const char *relative)
{
	size_t size = strcspn(relative, "/");

	for (size_t i = 0; i < COUNT(unused); i++)
		if (strlen(unused[i]) == size && text_starts(relative, unused[i]))
			return true;
	return false;
}

bool source_tree_keeps(const char *path)
{
	if (!text_starts(path, RUNTIME "/") && !text_starts(path, XPTI "/"))
		return false;
	return !is_unused(strchr(path, '/') + 1);
}

const char *source_tree_sparse_patterns(struct pool *pool)
{
	struct buffer patterns = { .pool = pool };

	buffer_format(&patterns, "/" RUNTIME "/\n/" XPTI "/\n");
	for (size_t i = 0; i < COUNT(unused); i++)
		buffer_format(&patterns, "!/" RUNTIME "/%s/\n!/" XPTI "/%s/\n", unused[i],
			      unused[i]);
	return buffer_text(&patterns);
}

/* People have often tried a build by hand in the same checkout. */
static bool is_source(const struct directory_entry *entry)
{
	AUTO_POOL struct pool pool = { 0 };

	return !is_unused(entry->relative) &&
	       !(S_ISDIR(entry->info.st_mode) &&
		 path_is_file(path_join(&pool, entry->path, "CMakeCache.txt")));
}

static bool add_digest(struct pool *pool, const char *directory, struct names *digests,
		       struct error *err)
{
	const char *sha256 = "";

	if (directory && !digest_of_tree(pool, directory, is_source, &sha256, err))
		return false;
	names_add(pool, digests, sha256);
	return true;
}

bool source_tree_locate(struct pool *pool, const char *path, struct source_directory *found,
			struct error *err)
{
	const char *marker = path_find(pool, path, RUNTIME "/" MARKER_FILE, MARKER_FILE, NULL);

	if (!marker)
		return fail(err, WANTED, "%s has no " RUNTIME " source", path);
	*found = (struct source_directory){
		.runtime = pool_copy(pool, marker, strlen(marker) - strlen(MARKER_FILE)),
	};

	const char *xpti = path_join(pool, found->runtime, "../" XPTI);

	if (path_is_directory(path_join(pool, xpti, "include")))
		found->xpti = xpti;
	return add_digest(pool, found->runtime, &found->digests, err) &&
	       add_digest(pool, found->xpti, &found->digests, err);
}

bool source_tree_copy(const struct source_directory *from, const char *tree, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	return copy_tree(from->runtime, path_join(&pool, tree, RUNTIME), is_source, err) &&
	       (!from->xpti || copy_tree(from->xpti, path_join(&pool, tree, XPTI), is_source, err));
}

struct search {
	struct pool *pool;
	const char *prefix; /* of the shallowest marker seen: "" or "top/" */
};

static const char *keep(struct pool *pool, const char *directory, const char *relative)
{
	return is_unused(relative) || text_starts(relative, ".git/")
		       ? NULL
		       : path_join(pool, directory, relative);
}

static const char *choose_from_llvm(struct pool *pool, const char *name, void *data)
{
	struct search *search = data;
	const char *slash = strchr(name, '/');
	const char *places[] = { name, slash ? slash + 1 : "" };

	for (size_t i = 0; i < COUNT(places); i++) {
		if (text_starts(places[i], RUNTIME "/"))
			return keep(pool, RUNTIME, places[i] + strlen(RUNTIME "/"));
		if (text_starts(places[i], XPTI "/"))
			return keep(pool, XPTI, places[i] + strlen(XPTI "/"));
		if (text_equal(places[i], MARKER_FILE) && (!search->prefix || i == 0))
			search->prefix = pool_copy(search->pool, name, (size_t)(places[i] - name));
	}
	return NULL;
}

static const char *choose_from_runtime(struct pool *pool, const char *name, void *prefix)
{
	return text_starts(name, prefix) ? keep(pool, RUNTIME, name + strlen(prefix)) : NULL;
}

bool source_tree_unpack(const char *archive, const char *tree, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct search search = { .pool = &pool };

	if (!unpack_archive(archive, tree, choose_from_llvm, &search, err))
		return false;
	if (path_is_file(path_join(&pool, tree, RUNTIME "/" MARKER_FILE)))
		return true;
	if (!search.prefix)
		return fail(err, WANTED, "it has no " RUNTIME " source");
	return directory_remove(tree, err) &&
	       unpack_archive(archive, tree, choose_from_runtime, (void *)search.prefix, err);
}
