#include "node/place/decision.h"

#include "lib/base/text.h"

static bool receipt_is_ours(const struct ownership *ownership)
{
	const struct placement *run = ownership->libdir->run;
	const struct receipt *found = &ownership->found, *ours = &run->profile->receipt;

	return !found->package || run->force ||
	       (text_equal(found->package, ours->package) && found->placed_by == ours->placed_by);
}

/* With --layout owned the files are the package manager's, even while it swaps layouts. */
static bool is_owned(const struct ownership *ownership)
{
	return ownership->found.placed_by == RECEIPT_BY_OWNING_PACKAGE &&
	       !ownership->libdir->run->force;
}

/*
 * A package takes over from its own installer. Anyone does from an adapter for another release, and
 * from an installer whose adapter is gone, as after "pip uninstall".
 */
static bool may_take_over(const struct ownership *ownership, const struct judgement *runtime)
{
	const struct libdir *libdir = ownership->libdir;
	const struct receipt *found = &ownership->found, *ours = &libdir->run->profile->receipt;

	if (receipt_is_ours(ownership))
		return true;
	if (text_equal(found->package, ours->package) && ours->placed_by == RECEIPT_BY_HOOK)
		return true;
	if (!runtime->release)
		return false;
	return !text_equal(found->oneapi_version, ours->oneapi_version) ||
	       (found->placed_by == RECEIPT_BY_INSTALLER &&
		!folder_has(&libdir->folder, libdir->soname));
}

static bool is_in_place(const struct ownership *ownership, const struct unified *unified)
{
	const struct receipt *found = &ownership->found, *wanted = &ownership->wanted;
	const struct libdir *libdir = ownership->libdir;

	if (!text_equal(found->package, wanted->package) || found->placed_by != wanted->placed_by ||
	    !text_equal(found->version, wanted->version) || found->previous.count ||
	    !text_equal(found->file_name, wanted->file_name) ||
	    !text_equal(found->sha256, wanted->sha256))
		return false;
	return text_equal(ownership_hash(ownership, wanted->file_name), wanted->sha256) &&
	       folder_links_to(&libdir->folder, libdir->soname, wanted->file_name) &&
	       folder_has(&libdir->folder, libdir->link_name) &&
	       unified_is_complete(unified, wanted->file_name);
}

static const char *placed_by_another(const struct ownership *ownership, const char *advice)
{
	return text_format(ownership->libdir->pool, "its adapter was placed by the %s %s%s",
			   receipt_placer_name(ownership->found.placed_by),
			   ownership->found.package, advice);
}

static void withdraw_what_is_ours(struct decision *decision)
{
	const struct ownership *ownership = &decision->ownership;
	const char *soname = ownership->libdir->soname, *file_name = ownership->found.file_name;

	if (!libdir_has_our_files(ownership->libdir))
		return;
	decision->action = ACTION_WITHDRAW;
	if (ownership_claims(ownership, file_name) && !ownership_may_replace(ownership, file_name))
		decision->replaced = file_name;
	else if (!ownership_may_replace(ownership, soname))
		decision->replaced = soname;
}

static void decide_for_misfit(struct decision *decision, const struct judgement *runtime)
{
	const struct ownership *ownership = &decision->ownership;
	const struct receipt *found = &ownership->found, *ours = &ownership->wanted;

	decision->reason = runtime->misfit;
	if (is_owned(ownership) || !text_equal(found->package ?: ours->package, ours->package))
		return;
	/* The installer leaves a package's adapter to that package's hooks. */
	if (found->package && found->placed_by != ours->placed_by &&
	    ours->placed_by != RECEIPT_BY_HOOK)
		return;
	/* A newer build may fit an update of this release, though this build does not. */
	if (text_equal(runtime->release, ours->oneapi_version) &&
	    ownership_has_newer_build(ownership))
		return;
	withdraw_what_is_ours(decision);
}

static void decide_for_fit(struct decision *decision, const struct unified *unified,
			   const struct judgement *runtime)
{
	struct ownership *ownership = &decision->ownership;
	const struct libdir *libdir = ownership->libdir;
	const char *wheel = ownership_wheel(ownership);

	if (wheel) {
		decision->reason = text_format(
			libdir->pool,
			"pip installed its adapter; to use this one, run 'pip uninstall %s' first",
			wheel);
		if (may_take_over(ownership, runtime))
			withdraw_what_is_ours(decision);
		return;
	}
	if (is_owned(ownership) || !may_take_over(ownership, runtime)) {
		decision->reason = placed_by_another(ownership, "; --force replaces it");
		return;
	}
	if (ownership_has_newer_build(ownership)) {
		ownership->wanted = ownership->found;
		decision->newer_version = ownership->found.version;
	}
	if (!ownership_may_replace(ownership, ownership->wanted.file_name))
		decision->foreign = ownership->wanted.file_name;
	else if (!ownership_may_replace(ownership, libdir->soname))
		decision->foreign = libdir->soname;

	if (decision->foreign && !libdir->run->force) {
		decision->reason = text_format(
			libdir->pool, "%s there is not ours; --force sets it aside until removal",
			decision->foreign);
		withdraw_what_is_ours(decision);
	} else {
		decision->action = !decision->foreign && is_in_place(ownership, unified)
					   ? ACTION_KEEP
					   : ACTION_PLACE;
	}
}

struct decision decision_take(const struct unified *unified, const struct libdir_request *request)
{
	struct decision decision = { .ownership = ownership_read(unified->libdir) };
	const struct ownership *ownership = &decision.ownership;
	const struct receipt *found = &ownership->found;

	switch (request->goal) {
	case GOAL_SYNC:
		if (request->runtime.fits)
			decide_for_fit(&decision, unified, &request->runtime);
		else
			decide_for_misfit(&decision, &request->runtime);
		break;
	case GOAL_REMOVE:
		if (receipt_is_ours(ownership))
			withdraw_what_is_ours(&decision);
		else
			decision.reason = placed_by_another(ownership, "");
		break;
	case GOAL_HAND_OVER:
		if (receipt_is_ours(ownership) && text_equal(found->version, request->version) &&
		    found->oneapi_version && found->file_name && found->sha256)
			decision.action = ACTION_HAND_OVER;
		break;
	}
	return decision;
}
