/*
 * The user's own patches. The patched source is a cache entry that also holds the patches, so a
 * source package made from it carries them, and a rebuild from that knows what it has.
 */
#include "urpack/builder/source/source.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "urpack/builder/source/source_tree.h"
#include "urpack/io/copy.h"
#include "urpack/io/digest.h"
#include "urpack/io/download.h"

/* Each file there is NNN-NAME, with its place in the order first. */
#define KEPT_IN "unified-runtime/urpack-patches"

/* The top directories of intel/llvm that unified-runtime does not also have. */
#define OF_LLVM                                                                                    \
	"^(unified-runtime|xpti(fw)?|(sycl|clang|llvm)(-[a-z-]+)?|lib(c|clc|cxx|device|sycl)|"     \
	"lldb?|"                                                                                   \
	"mlir|opencl|openmp|offload|compiler-rt|flang|runtimes|devops|buildbot)/"

enum {
	PATCH_SIZE_LIMIT = 16 << 20,
	PATCH_COUNT_LIMIT = 999
};

/* A unified diff of intel/llvm, or of unified-runtime alone, fitted to the trimmed tree. */
struct patch_text {
	const char *kept; /* the part for files that the tree can have */
	const char *directory; /* below the tree: where that applies with -p1 */
	struct names left_out; /* the other files, such as tests */
};

/* What git or `diff -r` writes for one file. A diff with no "diff" lines is a single section. */
struct patch_section {
	const char *text;
	const char *path; /* without its first directory; NULL for a commit message */
};

struct patch_sections LIST_OF(struct patch_section);

static const char *path_of(struct pool *pool, const char *text)
{
	const char *lines = text_format(pool, "\n%s", text);
	const char *path = text_capture(pool, lines, "\n\\+\\+\\+ [^/\n]+/([^\t\n]+)");

	/* A file that is deleted or only renamed has no such line. */
	if (!path)
		path = text_capture(pool, lines, "\n--- [^/\n]+/([^\t\n]+)");
	return path ? path : text_capture(pool, text, "^diff --git [^/\n]+/([^ \n]+)");
}

static struct patch_sections split(struct pool *pool, const char *text)
{
	struct patch_sections sections = { 0 };

	while (*text) {
		const char *next = strstr(text, "\ndiff -");
		size_t size = next ? (size_t)(next + 1 - text) : strlen(text);
		const char *one = pool_copy(pool, text, size);

		LIST_ADD(pool, sections, { one, path_of(pool, one) });
		text += size;
	}
	return sections;
}

/* Fails when nothing is kept. */
static bool fit_to_tree(struct pool *pool, struct bytes content, struct patch_text *text,
			struct error *err)
{
	struct patch_sections sections = split(pool, content.data);
	struct buffer kept = { .pool = pool };
	const char *prefix = "unified-runtime/";

	if (strlen(content.data) != content.size)
		return fail(err, "give it as plain text, not compressed", "it is not text");
	FOR_EACH(section, sections)
		if (section->path && text_matches(section->path, OF_LLVM))
			prefix = "";
	*text = (struct patch_text){ .directory = prefix };
	FOR_EACH(section, sections) {
		if (!section->path)
			continue;
		if (source_tree_keeps(text_format(pool, "%s%s", prefix, section->path)))
			buffer_format(&kept, "%s", section->text);
		else
			names_add(pool, &text->left_out, section->path);
	}
	/* Editors and web pages drop the last newline, without which patch(1) stops. */
	if (kept.size && !text_ends(buffer_text(&kept), "\n"))
		buffer_format(&kept, "\n");
	text->kept = buffer_text(&kept);
	if (kept.size)
		return true;
	if (text->left_out.count)
		return fail(err,
			    "leave it out: urpack builds only the code of unified-runtime and xpti",
			    "it changes no file that is built, only %s",
			    names_join(pool, text->left_out, ", "));
	return fail(err, "make it with 'git diff' in intel/llvm or in its unified-runtime",
		    "it changes no file that is built");
}

static bool check_count(size_t count, struct error *err)
{
	return count <= PATCH_COUNT_LIMIT ||
	       fail(err, "join some of them", "there are more than %d patches", PATCH_COUNT_LIMIT);
}

static bool read_patch(struct pool *pool, const char *path, const char *name, const char *pinned,
		       struct applied_patch *patch, struct error *err)
{
	*patch = (struct applied_patch){ .name = name };
	if (!text_is_line(name))
		return fail(err, "rename it", "a patch's name has a line break, or is not UTF-8");
	if (!file_read(pool, path, PATCH_SIZE_LIMIT, &patch->content, err))
		return fail_in(err, "the patch %s", name);
	patch->sha256 = digest_of(pool, patch->content);
	if (pinned && !text_equal(pinned, patch->sha256))
		return fail(err, "if you changed it, put its new SHA-256 in the manifest",
			    "the patch %s has SHA-256 %s, but the manifest pins %s", path,
			    patch->sha256, pinned);
	return true;
}

bool patching_check(struct patches patches, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names distinct = { 0 };
	struct applied_patch read;
	struct patch_text text;

	FOR_EACH(patch, patches) {
		if (!patch->path) {
			names_add_once(&pool, &distinct, patch->pin.sha256);
			continue;
		}
		if (!read_patch(&pool, patch->path, patch->name, patch->pin.sha256, &read, err))
			return false;
		/* It is read again later, which a pipe would not survive. */
		if (!path_is_file(patch->path))
			return fail(err, "save it to a file", "the patch %s is not a regular file",
				    patch->path);
		if (!fit_to_tree(&pool, read.content, &text, err))
			return fail_in(err, "the patch %s", patch->name);
		names_add_once(&pool, &distinct, read.sha256);
	}
	return check_count(distinct.count, err);
}

static bool fill_by_download(struct pool *pool, struct cache_entry *entry, const void *data,
			     struct error *err)
{
	const struct patch *patch = data;
	struct download download = { .sha256 = patch->pin.sha256,
				     .path = path_join(pool, entry->tree, "patch"),
				     .remedy = "copy it here, and give its path in the manifest" };
	const char *sha256;

	names_add(pool, &download.urls, patch->pin.url);
	names_extend(pool, &download.urls, patch->pin.mirrors);
	return directory_create(entry->tree, err) && download_run(pool, &download, &sha256, err);
}

static struct cache_request download_request(struct pool *pool, const struct patch *patch)
{
	struct cache_request request = { .kind = "patch",
					 .what = text_format(pool, "the patch %s", patch->name),
					 .downloads = true,
					 .fill = fill_by_download,
					 .data = patch };

	names_add(pool, &request.key, patch->pin.sha256);
	return request;
}

bool patching_is_local(const struct cache *cache, const struct patch *patch)
{
	AUTO_POOL struct pool pool = { 0 };

	if (patch->path)
		return true;

	struct cache_request request = download_request(&pool, patch);

	return cache_has(cache, &request);
}

static bool get_patch(struct pool *pool, const struct cache *cache, const struct patch *patch,
		      struct applied_patch *read, struct error *err)
{
	const char *path = patch->path;

	if (!path) {
		struct cache_request request = download_request(pool, patch);
		struct cache_entry entry;

		if (!cache_get(pool, cache, &request, &entry, err))
			return false;
		path = path_join(pool, entry.tree, "patch");
	}
	return read_patch(pool, path, patch->name, patch->pin.sha256, read, err);
}

bool patching_list(struct pool *pool, const char *tree, struct applied_patches *applied,
		   struct error *err)
{
	struct names paths = path_glob(pool, tree, KEPT_IN "/[0-9][0-9][0-9]-?*");

	FOR_EACH(path, paths)
		if (!read_patch(pool, *path, path_name(*path) + strlen("NNN-"), NULL,
				LIST_ADD(pool, *applied, { 0 }), err))
			return false;
	return true;
}

static bool apply_one(struct pool *pool, const struct cache_entry *entry,
		      const struct applied_patch *patch, struct error *err)
{
	const char *input = path_join(pool, entry->scratch, "patch");
	struct process program = { 0 };
	struct process_result result;
	struct patch_text text;

	if (!fit_to_tree(pool, patch->content, &text, err))
		return fail_in(err, "the patch %s", patch->name);
	if (text.left_out.count)
		log_step("the patch %s also changes what is not built, which is left out: %s",
			 patch->name, names_join(pool, text.left_out, ", "));
	program.directory = path_join(pool, entry->tree, text.directory);
	names_add_all(pool, &program.environment, "LC_ALL=C", "POSIXLY_CORRECT",
		      text_format(pool, "TMPDIR=%s", entry->scratch), NULL);
	/* No fuzz: a hunk that lands in a place that is only similar does harm in silence. */
	names_add_all(pool, &program.argv, "patch", "--strip=1", "--unified", "--batch",
		      "--forward", "--fuzz=0", "--get=0", "--no-backup-if-mismatch",
		      "--reject-file=-", "--input", input, NULL);
	if (!file_write(input, 0644, text_bytes(text.kept), err) ||
	    !process_run(pool, &program, &result, err))
		return false;
	if (result.exit_code == 0)
		return true;
	return fail(err, "make it again for this release's source, or leave it out",
		    "the patch %s does not apply:\n%s", patch->name,
		    text_trim(pool, text_format(pool, "%s%s", result.output, result.errors)));
}

struct series {
	const char *tree;
	struct applied_patches patches;
	size_t held; /* so many of the first are in the tree already */
};

static bool fill_by_patching(struct pool *pool, struct cache_entry *entry, const void *data,
			     struct error *err)
{
	const struct series *series = data;

	if (!copy_tree(series->tree, entry->tree, NULL, err))
		return false;
	for (size_t i = series->held; i < series->patches.count; i++) {
		const struct applied_patch *patch = &series->patches.items[i];
		const char *kept = text_format(pool, "%s/" KEPT_IN "/%03zu-%s", entry->tree, i + 1,
					       patch->name);

		if (!apply_one(pool, entry, patch, err) ||
		    !file_write(kept, 0644, patch->content, err))
			return false;
	}
	return true;
}

static bool holds(struct applied_patches patches, const char *sha256)
{
	FOR_EACH(patch, patches)
		if (text_equal(patch->sha256, sha256))
			return true;
	return false;
}

bool patching_apply(struct pool *pool, const struct cache *cache, struct patches patches,
		    struct source *source, struct error *err)
{
	struct series series = { .tree = source->tree };
	struct cache_request request = { .kind = "source",
					 .what = "a patched source",
					 .fill = fill_by_patching,
					 .data = &series };
	struct applied_patch read;
	struct cache_entry entry;

	if (!patching_list(pool, source->tree, &series.patches, err))
		return false;
	series.held = series.patches.count;
	names_add_all(pool, &request.key, "patched", source->sha256, NULL);
	FOR_EACH(patch, patches) {
		if (!get_patch(pool, cache, patch, &read, err))
			return false;
		if (holds(series.patches, read.sha256))
			continue;
		LIST_ADD(pool, series.patches, read);
		names_add_all(pool, &request.key, read.name, read.sha256, NULL);
	}
	if (series.patches.count == series.held)
		return true;
	if (!check_count(series.patches.count, err) ||
	    !cache_get(pool, cache, &request, &entry, err))
		return false;
	source->tree = entry.tree;
	source->sha256 = entry.sha256;
	json_object_set_new(source->provenance, "tree_sha256", json_string(entry.sha256));
	return true;
}
