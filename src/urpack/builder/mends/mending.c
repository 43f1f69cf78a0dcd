#include "urpack/builder/mends/mending.h"

#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/build_record.h"
#include "urpack/builder/mends/cpp_search.h"

#define MEND_RULES "include(urpack/adapter/shared/mends.cmake)\n"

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
	return names_has(off, mend->name) || names_has(off, MENDING_ALL);
}

void mending_warn_of_former_names(struct pool *pool, struct names off)
{
	struct mends mends = mends_built_in(pool);

	FOR_EACH(mend, mends) {
		if (!mend->backends.count && names_has(off, mend->name))
			log_warning("there is no mend %s any more. %s", mend->name, mend->summary);
		FOR_EACH(name, mend->former_names)
			if (names_has(off, *name) && !is_off(mend, off))
				log_warning(
					"%s is now a part of the mend %s, which stays on; to turn "
					"that off, name %s",
					*name, mend->name, mend->name);
	}
}

static bool needs_any(const struct mend *mend, struct names others)
{
	FOR_EACH(name, mend->needs)
		if (names_has(others, *name))
			return true;
	return false;
}

struct names mending_wanted(struct pool *pool, const struct backend *backend, struct names off)
{
	struct mends mends = mends_built_in(pool);
	struct names wanted = { 0 }, lacking = { 0 };

	FOR_EACH(mend, mends) {
		bool is_lacking = is_off(mend, off) || needs_any(mend, lacking);

		if (names_has(mend->backends, backend->name))
			names_add(pool, is_lacking ? &lacking : &wanted, mend->name);
	}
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
	if (step->functions && !target->api.functions)
		return fail(err, NULL, "the source has no ur_api.h and ur_ddi.h that urpack knows");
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
	const char *rules = file_text(pool, path_join(pool, target->directory, "CMakeLists.txt"));

	mending->files = mending_unit_files(pool, target->api, mending->chosen);
	LIST_ADD(pool, mending->files,
		 { "CMakeLists.txt", text_format(pool, "%s\n" MEND_RULES, rules ?: "") });
	FOR_EACH(file, mending->edited)
		LIST_ADD(pool, mending->files, { file->name, mend_edit_result(pool, file) });
}

/* For a source that may have the fault. The result has no reason if the mend was chosen. */
static struct lacking_mend try_mend(struct pool *pool, const struct mend_target *target,
				    const struct mend *mend, struct names off,
				    struct mending *mending)
{
	struct lacking_mend result = { .name = mend->name,
				       .summary = mend->summary,
				       .speed_only = mend->speed_only };
	struct error err = { 0 };

	if (is_off(mend, off)) {
		result.reason = MEND_OFF;
		return result;
	}
	FOR_EACH(other, mending->lacking) {
		if (names_has(mend->needs, other->name)) {
			result.reason = MEND_NEEDS_ANOTHER;
			result.detail = other->name;
			return result;
		}
	}
	if (!choose(pool, target, mend, mending, &err)) {
		result.reason = MEND_UNRECOGNISED;
		result.detail = text_copy(pool, err.cause);
	}
	return result;
}

struct mending mending_choose(struct pool *pool, const struct backend *backend, struct names off,
			      const char *source_tree)
{
	struct mend_target target = read_target(pool, backend, source_tree);
	struct mends mends = mends_built_in(pool);
	struct mending mending = { .backend = backend,
				   .wanted = mending_wanted(pool, backend, off) };

	FOR_EACH(mend, mends) {
		if (!names_has(mend->backends, backend->name))
			continue;

		const char *reason = reason_not_needed(&target, mend);

		if (!reason) {
			struct lacking_mend result = try_mend(pool, &target, mend, off, &mending);

			reason = result.reason;
			if (reason)
				LIST_ADD(pool, mending.lacking, result);
		}
		if (is_off(mend, off))
			names_add(pool, &mending.off, mend->name);
		else if (reason)
			LIST_ADD(pool, mending.dropped, { mend->name, reason });
	}
	if (mending.chosen.count)
		list_files(pool, &target, &mending);
	return mending;
}

const char *mending_build_record(struct pool *pool, const struct mending *mending)
{
	struct names results = { 0 }, speed = { 0 };

	FOR_EACH(mend, mending->lacking)
		names_add(pool, mend->speed_only ? &speed : &results, mend->name);
	return build_record_text(pool, results, speed);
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
