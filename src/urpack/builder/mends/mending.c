#include "urpack/builder/mends/mending.h"

#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/builder/mends/cpp_search.h"

/* A source as it is before any mend. */
struct mend_target {
	const struct backend *backend;
	const char *directory; /* the adapter's */
	struct mend_api api;
	const char *code; /* its C++ files, joined, with no comments or strings */
};

bool mending_check_names(struct pool *pool, struct names off, struct error *err)
{
	struct mends mends = mends_built_in(pool);
	struct names offered = { 0 }, former = { 0 };

	FOR_EACH(mend, mends) {
		names_add(pool, mend->backends.count ? &offered : &former, mend->name);
		names_extend(pool, &former, mend->former_names);
	}
	names_add(pool, &offered, MENDING_ALL);
	FOR_EACH(name, off)
		if (!names_has(offered, *name) && !names_has(former, *name))
			return fail(err, names_advice(pool, offered, *name), "unknown mend '%s'",
				    *name);
	return true;
}

static bool is_off(const struct mend *mend, struct names off)
{
	FOR_EACH(name, mend->former_names)
		if (names_has(off, *name))
			return true;
	return names_has(off, mend->name) || names_has(off, MENDING_ALL);
}

/* The first mend of `lacking` that this one needs, or NULL. */
static const char *unmet_need(const struct mend *mend, struct names lacking)
{
	FOR_EACH(name, mend->needs)
		if (names_has(lacking, *name))
			return *name;
	return NULL;
}

struct names mending_wanted(struct pool *pool, const struct backend *backend, struct names off)
{
	struct mends mends = mends_built_in(pool);
	struct names wanted = { 0 }, lacking = { 0 };

	FOR_EACH(mend, mends)
		if (names_has(mend->backends, backend->name))
			names_add(pool,
				  is_off(mend, off) || unmet_need(mend, lacking) ? &lacking
										 : &wanted,
				  mend->name);
	return wanted;
}

static const char *adapter_directory(struct pool *pool, const char *tree,
				     const struct backend *backend)
{
	return text_format(pool, "%s/unified-runtime/source/adapters/%s", tree, backend->name);
}

static void add_code(struct buffer *code, const char *directory)
{
	struct pool *pool = code->pool;
	struct names files = { 0 };
	struct error ignored = { 0 }; /* without the files, no mend finds its place */

	if (!directory_list(pool, directory, &files, &ignored))
		return;
	FOR_EACH(name, files) {
		const char *text = file_text(pool, path_join(pool, directory, *name));

		if (text && (text_ends(*name, ".cpp") || text_ends(*name, ".hpp")))
			buffer_format(code, "%s ", cpp_blank(pool, text, true));
	}
}

static struct mend_target read_target(struct pool *pool, const struct backend *backend,
				      const char *tree)
{
	const char *directory = adapter_directory(pool, tree, backend);
	struct buffer code = { .pool = pool };

	add_code(&code, directory);
	add_code(&code, path_join(pool, directory, "../../common/cuda-hip"));
	return (struct mend_target){ backend, directory, mending_unit_read_api(pool, tree),
				     buffer_text(&code) };
}

static const char *tested_text(struct pool *pool, const struct mend_target *target,
			       struct mend_test test)
{
	if (text_equal(test.file, "ur_api.h"))
		return target->api.functions;
	return test.file ? file_text(pool, path_join(pool, target->directory, test.file)) : NULL;
}

static bool passes(const struct mend_target *target, struct mend_test test)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *text = tested_text(&pool, target, test);

	return text && cpp_find(&pool, text, test.pattern).count;
}

/* Why the source does not have the mend's fault, or NULL if it may. A missing file shows nothing.
 */
static const char *reason_not_needed(const struct mend_target *target, const struct mend *mend)
{
	AUTO_POOL struct pool pool = { 0 };

	if (tested_text(&pool, target, mend->only_if) && !passes(target, mend->only_if))
		return "not applicable";
	return passes(target, mend->cured) ? "cured" : NULL;
}

static struct mend variant_for(struct pool *pool, const struct mend_target *target,
			       const struct mend *mend)
{
	struct mend variant = *mend;

	memset(&variant.steps, 0, sizeof(variant.steps));
	FOR_EACH(step, mend->steps)
		if ((!step->backends.count || names_has(step->backends, target->backend->name)) &&
		    (!step->only_if.file || passes(target, step->only_if)) &&
		    !passes(target, step->unless))
			LIST_ADD(pool, variant.steps, *step);
	return variant;
}

static struct edited_file *open_file(struct pool *pool, const struct mend_target *target,
				     struct edited_files *files, const char *name)
{
	FOR_EACH(file, *files)
		if (text_equal(file->name, name))
			return file;
	return LIST_ADD(pool, *files,
			{ .name = name,
			  .text = file_text(pool, path_join(pool, target->directory, name)) });
}

static bool take_step(struct pool *pool, const struct mend_target *target, const char *mend,
		      const struct mend_step *step, struct edited_files *files, struct error *err)
{
	FOR_EACH(call, step->calls)
		if (!cpp_find(pool, target->code, *call).count)
			return fail(err, NULL, "the source never calls %s", *call);
	if (!step->file)
		return true;

	struct edited_file *file = open_file(pool, target, files, step->file);
	struct names editors = { 0 };

	names_extend(pool, &editors, file->editors);
	names_add_once(pool, &editors, mend);
	file->editors = editors;
	return mend_edit(pool, step, file, err);
}

static bool choose(struct pool *pool, const struct mend_target *target, const struct mend *mend,
		   struct mending *mending, struct error *err)
{
	struct mend variant = variant_for(pool, target, mend);
	struct edited_files files = { 0 };

	if (!target->api.functions)
		return fail(err, NULL, "the source has no ur_api.h and ur_ddi.h that urpack knows");
	if (!variant.steps.count)
		return fail(err, NULL, "it has no variant for this source");
	FOR_EACH(file, mending->edited)
		LIST_ADD(pool, files, *file);
	FOR_EACH(step, variant.steps)
		if (!take_step(pool, target, mend->name, step, &files, err))
			return false;
	mending->edited = files;
	LIST_ADD(pool, mending->chosen, variant);
	return true;
}

static void list_files(struct pool *pool, const struct mend_target *target, struct mending *mending)
{
	struct edited_file *rules = open_file(pool, target, &mending->edited, "CMakeLists.txt");

	mending->files = mending_unit_files(pool, target->api, mending->chosen);
	LIST_ADD(pool, mending->files,
		 { rules->name, text_format(pool, "%s\n%s", rules->text ?: "",
					    mending_unit_rules(pool, mending->chosen)) });
	FOR_EACH(file, mending->edited)
		if (file != rules)
			LIST_ADD(pool, mending->files,
				 { file->name, mend_edit_result(pool, file) });
}

struct mending mending_choose(struct pool *pool, const struct backend *backend, struct names off,
			      const char *source_tree)
{
	struct mend_target target = read_target(pool, backend, source_tree);
	struct mends mends = mends_built_in(pool);
	struct mending mending = { .backend = backend };
	struct names lacking = { 0 };

	FOR_EACH(mend, mends) {
		if (!names_has(mend->backends, backend->name))
			continue;

		const char *not_needed = reason_not_needed(&target, mend);
		const char *needed = unmet_need(mend, lacking);
		struct lacking_mend lack = { .name = mend->name,
					     .summary = mend->summary,
					     .speed_only = mend->speed_only };
		struct error err = { 0 };

		if (is_off(mend, off)) {
			names_add(pool, &mending.off, mend->name);
			lack.reason = MEND_OFF;
		} else if (needed && !not_needed) {
			lack.reason = MEND_NEEDS_ANOTHER;
			lack.detail = needed;
		} else if (!not_needed && !choose(pool, &target, mend, &mending, &err)) {
			lack.reason = MEND_UNRECOGNISED;
			lack.detail = text_copy(pool, err.cause);
		}
		if (!is_off(mend, off) && (not_needed || lack.reason))
			LIST_ADD(pool, mending.dropped, { mend->name, not_needed ?: lack.reason });
		if (lack.reason && !not_needed) {
			LIST_ADD(pool, mending.lacking, lack);
			names_add(pool, &lacking, mend->name);
		}
	}
	if (mending.chosen.count)
		list_files(pool, &target, &mending);
	return mending;
}

struct names mending_fingerprint(struct pool *pool, const struct mending *mending)
{
	struct names parts = { 0 };

	FOR_EACH(file, mending->files)
		names_add_all(pool, &parts, file->name, file->text, NULL);
	return parts;
}

bool mending_apply(struct pool *pool, const struct mending *mending, const char *copy,
		   struct error *err)
{
	const char *directory = adapter_directory(pool, copy, mending->backend);

	FOR_EACH(file, mending->files)
		if (!file_write(path_join(pool, directory, file->name), 0644,
				text_bytes(file->text), err))
			return false;
	return true;
}

void mending_record(struct pool *pool, const struct mending *mending, struct artifact *artifact)
{
	FOR_EACH(mend, mending->chosen)
		LIST_ADD(pool, artifact->mends, { mend->name, mend->summary });
	artifact->mends_off = mending->off;
	artifact->mends_dropped = mending->dropped;
	artifact->mends_lacking = mending->lacking;
}
