#include "node/place/reconcile.h"

#include "lib/base/path.h"
#include "lib/base/template.h"
#include "node/place/change.h"
#include "node/place/companions.h"
#include "node/place/files/workspace.h"

enum {
	MOST_LOOKS = 10
};

/* What was read while another run changed the libdir may be half old and half new. */
struct decision reconcile_look(const struct unified *unified, const struct libdir_request *request)
{
	const struct folder *folder = &unified->libdir->folder;
	const struct first_failure earlier = *folder->failure;

	for (unsigned looks = 1;; looks++) {
		struct timespec before = folder_stat(folder, ".").st_mtim;
		struct decision decision = decision_take(unified, request);
		struct timespec after = folder_stat(folder, ".").st_mtim;

		if (looks == MOST_LOOKS ||
		    (before.tv_sec == after.tv_sec && before.tv_nsec == after.tv_nsec))
			return decision;
		*folder->failure = earlier;
	}
}

void reconcile_carry_out(const struct decision *decision, const struct unified *unified,
			 const struct folder *workspace)
{
	const struct libdir_change change = { &decision->ownership, unified, workspace };

	if (decision->action == ACTION_PLACE)
		change_place(&change, decision->foreign != NULL);
	else if (decision->action == ACTION_WITHDRAW)
		change_withdraw(&change);
	else if (decision->action == ACTION_HAND_OVER)
		change_hand_over(&change);
}

/* When oneAPI has left, its package manager could not remove the directories that held our files.
 */
static void remove_empty_directories(const struct libdir *libdir, const char *lowest)
{
	const char *top = libdir->oneapi.root;
	struct pool *pool = libdir->pool;

	if (text_ends(top, "/intel/oneapi"))
		top = path_parent(pool, top);
	for (const char *path = lowest; path && text_starts(path, top);
	     path = path_parent(pool, path))
		if (!route_remove_empty(pool, libdir->run->system_root, path))
			break;
}

static bool changes_something(const struct decision *decision)
{
	return decision->action != ACTION_NONE && decision->action != ACTION_KEEP;
}

static bool needs_lock(const struct libdir *libdir, const struct decision *decision)
{
	const struct folder *folder = &libdir->folder;

	if (libdir->run->dry_run)
		return false;
	/* What looks damaged may be the work of another run that is not yet done. */
	if (folder_has_failed(folder))
		return folder_is_writable(folder);
	return changes_something(decision) ||
	       (folder_is_writable(folder) && workspace_has_traces(folder, libdir->hidden));
}

struct decision reconcile_apply(const struct unified *unified, const struct libdir_request *request)
{
	const struct libdir *libdir = unified->libdir;
	const struct folder *folder = &libdir->folder;
	bool had_failed = folder_has_failed(folder);
	struct decision decision = reconcile_look(unified, request);
	bool only_clears_up = !folder_has_failed(folder) && !changes_something(&decision);
	struct workspace workspace;

	if (had_failed || !needs_lock(libdir, &decision))
		return decision;
	folder->failure->message = NULL;
	if (!workspace_open(libdir->run, folder, libdir->hidden, &workspace)) {
		if (only_clears_up)
			folder->failure->message = NULL;
		return decision;
	}
	decision = decision_take(unified, request);
	reconcile_carry_out(&decision, unified, &workspace.folder);
	workspace_close(&workspace);
	if (!libdir_has_runtime_files(libdir)) {
		remove_empty_directories(libdir, unified->real);
		remove_empty_directories(libdir, libdir->oneapi.library_directory);
	}
	return decision;
}

/* The receipt always goes, but a file that no longer matches it stays. */
void reconcile_report_withdrawal(const struct decision *decision, const char *suffix)
{
	const struct libdir *libdir = decision->ownership.libdir;

	if (decision->action != ACTION_WITHDRAW || !decision->ownership.found.package ||
	    folder_has_failed(&libdir->folder))
		return;
	if (decision->replaced)
		placement_say(libdir->run,
			      "leaves %s in %s, which is not the file that was placed there",
			      decision->replaced, libdir->folder.path);
	else
		placement_say(libdir->run, "%s from %s%s",
			      libdir->run->dry_run ? "would remove" : "removed",
			      libdir->folder.path, suffix);
}

void reconcile_report_newer(const struct decision *decision, const char *directory)
{
	const struct placement *run = decision->ownership.libdir->run;

	placement_say(run,
		      "a newer build, %s, is in place in %s and stays; --force goes back to %s",
		      decision->newer_version, directory, run->profile->receipt.version);
}

static void report_placed(const struct decision *decision)
{
	const struct libdir *libdir = decision->ownership.libdir;
	const char *path = libdir->folder.path, *file_name = decision->ownership.wanted.file_name;

	if (decision->newer_version)
		reconcile_report_newer(decision, path);
	else if (decision->action == ACTION_KEEP)
		placement_say(libdir->run, "already in place in %s", path);
	else if (libdir->run->dry_run)
		placement_say(libdir->run, "would place %s in %s", file_name, path);
	else
		placement_say(libdir->run, "placed %s in %s%s", file_name, path,
			      decision->foreign ? ", and set the adapter that was there aside"
						: "");
}

/* For a libdir that gets no adapter of ours. */
static enum visit_outcome report_unserved(const struct decision *decision,
					  const struct judgement *runtime)
{
	const struct libdir *libdir = decision->ownership.libdir;
	bool is_other_release = judgement_is_other_release(libdir, runtime);
	bool is_unchanged = decision->action == ACTION_NONE;
	bool lacks_adapter = !is_other_release && !folder_has(&libdir->folder, libdir->soname);

	reconcile_report_withdrawal(decision, "");
	if (!decision->reason ||
	    (is_unchanged && is_other_release && libdir->run->ignores_other_releases))
		return VISIT_NOTHING_HERE;
	if (!libdir->run->quiet || !is_unchanged || lacks_adapter)
		placement_warn(libdir->run, "skipped %s: %s", libdir->folder.path,
			       decision->reason);
	return VISIT_LEFT_ALONE;
}

static void check_unified(const struct decision *decision, const struct unified *unified)
{
	if (unified_is_foreign(unified, decision->ownership.wanted.file_name))
		folder_fail(&unified->folder,
			    "programs that use %s still get the other %s there; remove that one",
			    unified->folder.path, unified->libdir->soname);
}

enum visit_outcome reconcile_sync(struct libdir *libdir, void *data)
{
	const struct libdir_request request = { .goal = GOAL_SYNC,
						.runtime = judgement_of(libdir) };
	struct unified unified = unified_open(libdir);
	struct decision decision = reconcile_apply(&unified, &request);

	if (data)
		*(struct decision *)data = decision;
	if (folder_has_failed(&libdir->folder))
		return VISIT_NOTHING_HERE;
	if (decision.action != ACTION_PLACE && decision.action != ACTION_KEEP)
		return report_unserved(&decision, &request.runtime);
	if (decision.action == ACTION_PLACE || !libdir->run->quiet) {
		report_placed(&decision);
		judgement_report_warning(libdir, &request.runtime);
		/* Only a warning here, since the library may yet arrive. */
		companions_check(libdir);
	}
	if (decision.action == ACTION_KEEP || !libdir->run->dry_run)
		check_unified(&decision, &unified);
	return VISIT_DONE;
}

enum visit_outcome reconcile_status(struct libdir *libdir, void *data)
{
	const struct libdir_request request = { .goal = GOAL_SYNC,
						.runtime = judgement_of(libdir) };
	const char *package = libdir->run->profile->receipt.package;
	const struct folder *folder = &libdir->folder;
	struct unified unified = unified_open(libdir);
	struct decision decision = reconcile_look(&unified, &request);

	(void)data;
	if (decision.action == ACTION_PLACE)
		folder_fail(folder, "corrupt, missing or out of date in %s; run '%s sync'",
			    folder->path, package);
	if (decision.action == ACTION_WITHDRAW)
		folder_fail(folder, "out of place in %s: %s; run '%s sync'", folder->path,
			    decision.reason ?: "oneAPI is gone", package);
	if (folder_has_failed(folder))
		return VISIT_NOTHING_HERE;
	if (decision.action == ACTION_NONE)
		return report_unserved(&decision, &request.runtime);
	/* A loader with no libsycl may be given its libraries when its programs start. */
	if (!companions_check(libdir) && libdir->oneapi.libsycl)
		return VISIT_FAILED;
	if (decision.newer_version)
		reconcile_report_newer(&decision, folder->path);
	else
		placement_say(libdir->run, "in place in %s", folder->path);
	judgement_report_warning(libdir, &request.runtime);
	check_unified(&decision, &unified);
	return VISIT_DONE;
}

/* A node that has its own system on that same share, as a diskless one does, shares the package
 * too. */
static bool serves_other_machines(const struct libdir *libdir)
{
	if (!folder_is_on_network(&libdir->folder))
		return false;

	struct followed_path system =
		route_follow(&libdir->folder, libdir->run->system_root, "/usr/lib");

	return system.folder.fd < 0 || !folder_is_on_network(&system.folder) ||
	       folder_stat(&system.folder, ".").st_dev != folder_stat(&libdir->folder, ".").st_dev;
}

static enum visit_outcome remove_in(struct libdir *libdir, void *data)
{
	const struct libdir_request request = { .goal = GOAL_REMOVE };
	const struct placement *run = libdir->run;
	struct unified unified = unified_open(libdir);

	(void)data;
	if (run->in_hook && serves_other_machines(libdir) &&
	    reconcile_look(&unified, &request).action == ACTION_WITHDRAW) {
		placement_say(
			run,
			"%s stays in %s, which is on a network file system. To remove it for all "
			"machines, run '%s remove --oneapi-root %s' on one that has the package",
			libdir->soname, libdir->folder.path, run->profile->receipt.package,
			shell_word(libdir->pool, libdir->oneapi.root));
		return VISIT_DONE;
	}

	struct decision decision = reconcile_apply(&unified, &request);

	if (folder_has_failed(&libdir->folder))
		return VISIT_NOTHING_HERE;
	report_unserved(&decision, &request.runtime);
	return decision.action == ACTION_WITHDRAW && decision.ownership.found.package
		       ? VISIT_DONE
		       : VISIT_NOTHING_HERE;
}

bool reconcile_remove(struct placement *run, struct names roots)
{
	struct visit_tally tally =
		libdir_visit_all(run, roots, (struct libdir_search){ .visit = remove_in });

	if (!tally.done && !tally.failed)
		placement_say(run, "nothing to remove in %s", libdir_describe_roots(run, roots));
	return !tally.failed;
}
