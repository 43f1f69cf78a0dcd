#include "node/place/front/front.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/place/coverage.h"
#include "node/place/reconcile.h"

/* The package's scripts set it. It is no option, because the command of any version may meet it. */
#define HOOK_VARIABLE "ONEAPI_UR_HOOK"

struct command_request {
	const struct command_action *action;
	struct names roots;
	const char *version; /* after hand-over */
	bool help;
};

struct command_action {
	const char *name;
	bool (*run)(struct placement *run, const struct command_request *request);
};

static void print_usage(const struct profile *profile)
{
	printf("usage: %s sync|status|check|remove [OPTION]...\n\n"
	       "  sync     copy the %s adapter into each oneAPI %s runtime, and out of any other\n"
	       "  status   say where it is in place; change nothing\n"
	       "  check    fail unless each installed release of oneAPI has its adapter\n"
	       "  remove   take it out again, until the next sync\n\n"
	       "  --oneapi-root DIR   only this tree; may repeat. The default is the package's "
	       "roots\n"
	       "                      and those in " ONEAPI_ROOTS_FILE "\n"
	       "  --root DIR          the machine is the image in DIR\n"
	       "  --force             replace a newer build, or set a foreign adapter aside until "
	       "removal\n"
	       "  --dry-run           say what would be done\n"
	       "  --quiet             sync says only what it changes, and what goes wrong\n\n"
	       "For the package's scripts:\n"
	       "  announce            name the packages that other releases lack\n"
	       "  hand-over VERSION   let an older build replace this one\n\n"
	       "Exit status: 0 done, 1 failed or in place nowhere, 2 wrong usage.\n",
	       profile->receipt.package, profile->backend->name, profile->receipt.oneapi_version);
}

static struct visit_tally visit(struct placement *run, struct names roots, libdir_visitor *visitor)
{
	return libdir_visit_all(run, roots, (struct libdir_search){ .visit = visitor });
}

static bool configured_roots(const struct placement *run, struct names *roots)
{
	struct names listed;
	bool is_readable = placement_listed_roots(run, &listed);

	*roots = (struct names){ 0 };
	names_extend(run->pool, roots, run->profile->roots);
	names_extend(run->pool, roots, listed);
	return is_readable;
}

static bool found_nothing(struct visit_tally tally)
{
	return !tally.done && !tally.left_alone && !tally.failed;
}

/* A machine whose other releases have their adapters is in order, and gets no advice. */
static void report_no_runtime(const struct placement *run, struct names roots,
			      const struct release_coverage *coverage)
{
	const struct receipt *ours = &run->profile->receipt;
	const char *advice =
		text_format(run->pool, "; install it, or list its root in %s, and run '%s sync'",
			    ONEAPI_ROOTS_FILE, ours->package);

	placement_warn(run, "no oneAPI %s runtime in %s%s", ours->oneapi_version,
		       libdir_describe_roots(run, roots), coverage->adapters ? "" : advice);
}

static enum visit_outcome only_note(struct libdir *libdir, void *data)
{
	(void)libdir, (void)data;
	return VISIT_DONE;
}

/* Hooks know only the configured roots. */
static void warn_if_unlisted(struct placement *run, struct names served)
{
	const char *receipt = receipt_file_name(run->pool, run->profile->backend);
	struct names roots;

	configured_roots(run, &roots);

	struct names unlisted =
		names_without(run->pool, served, visit(run, roots, only_note).visited);

	FOR_EACH(libdir, unlisted)
		if (sysroot_is_file(run->system_root, path_join(run->pool, *libdir, receipt)))
			placement_warn(run,
				       "upgrades and removal reach %s only once its root is in %s",
				       *libdir, ONEAPI_ROOTS_FILE);
}

static const char *payload_path(const struct placement *run)
{
	const struct receipt *ours = &run->profile->receipt;

	return text_format(run->pool, "/usr/lib/%s/%s", ours->package, ours->file_name);
}

static bool run_remove(struct placement *run, const struct command_request *request)
{
	if (reconcile_remove(run, request->roots))
		return true;
	if (run->in_hook)
		placement_warn(
			run,
			"%s may still be there; remove the cause, then install the package and "
			"remove it again",
			backend_soname(run->pool, run->profile->backend));
	return false;
}

static bool run_sync(struct placement *run, const struct command_request *request)
{
	if (!run->payload.data) {
		run_remove(run, request);
		return placement_fail(run, "%s is missing; install the package again",
				      payload_path(run));
	}
	run->ignores_other_releases = run->in_hook;

	struct visit_tally tally = visit(run, request->roots, reconcile_sync);

	if (found_nothing(tally) && !run->quiet) {
		struct release_coverage coverage = coverage_survey(run, request->roots);

		/* A machine may have the packages of all releases, and only one of the releases. */
		if (!run->in_hook || !coverage.runtimes)
			report_no_runtime(run, request->roots, &coverage);
	}
	if (!tally.done || tally.failed)
		return false;
	if (run->named_roots)
		warn_if_unlisted(run, tally.visited);
	return true;
}

static bool run_status(struct placement *run, const struct command_request *request)
{
	struct visit_tally tally = visit(run, request->roots, reconcile_status);
	struct release_coverage coverage = coverage_survey(run, request->roots);

	if (found_nothing(tally))
		report_no_runtime(run, request->roots, &coverage);
	coverage_report(run, &coverage, false);
	return tally.done && !tally.failed;
}

static bool run_check(struct placement *run, const struct command_request *request)
{
	run->ignores_other_releases = true;

	struct visit_tally tally = visit(run, request->roots, reconcile_status);
	struct release_coverage coverage = coverage_survey(run, request->roots);
	bool is_not_needed = found_nothing(tally) && coverage.adapters;

	if (found_nothing(tally) && !is_not_needed)
		report_no_runtime(run, request->roots, &coverage);
	if (!tally.failed)
		FOR_EACH(problem, coverage.problems)
			fprintf(stderr, "%s\n", *problem);
	coverage_report(run, &coverage, true);
	return (tally.done || is_not_needed) && !tally.failed && !coverage.missing.count &&
	       !coverage.problems.count;
}

static bool run_announce(struct placement *run, const struct command_request *request)
{
	if (coverage_is_ours_to_report(run)) {
		struct release_coverage coverage = coverage_survey(run, request->roots);

		coverage_report(run, &coverage, false);
	}
	return true;
}

static enum visit_outcome hand_over(struct libdir *libdir, void *data)
{
	struct unified unified = unified_open(libdir);

	reconcile_apply(&unified, data);
	return VISIT_DONE;
}

static bool run_hand_over(struct placement *run, const struct command_request *request)
{
	struct libdir_request handing = { .goal = GOAL_HAND_OVER, .version = request->version };
	const struct libdir_search search = { .visit = hand_over, .data = &handing };

	return !libdir_visit_all(run, request->roots, search).failed;
}

static const struct command_action actions[] = {
	{ "sync", run_sync },	  { "status", run_status },	{ "check", run_check },
	{ "remove", run_remove }, { "announce", run_announce }, { "hand-over", run_hand_over },
};

static bool lacks_version(const struct command_request *request)
{
	return request->action && request->action->run == run_hand_over && !request->version;
}

static bool read_operand(const struct placement *run, struct command_request *request)
{
	if (lacks_version(request)) {
		request->version = optarg;
		return true;
	}
	for (const struct command_action *action = actions; action < actions + COUNT(actions);
	     action++) {
		if (!text_equal(action->name, optarg))
			continue;
		if (request->action)
			return front_refuse(run, "give one of %s and %s", request->action->name,
					    optarg);
		request->action = action;
		return true;
	}
	return front_refuse(run, "unknown argument '%s'", optarg);
}

static bool read_arguments(struct placement *run, int count, char **words,
			   struct command_request *request)
{
	static const struct option options[] = {
		{ "oneapi-root", required_argument, NULL, 'O' },
		{ "root", required_argument, NULL, 'R' },
		{ "force", no_argument, NULL, 'F' },
		{ "dry-run", no_argument, NULL, 'D' },
		{ "quiet", no_argument, NULL, 'Q' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	const char *here = path_absolute(run->pool, ""), *root;

	for (int option; (option = getopt_long(count, words, "-:h", options, NULL)) != -1;) {
		switch (option) {
		case 1:
			if (!read_operand(run, request))
				return false;
			break;
		case 'O':
			if (!front_directory(run, here, &root))
				return false;
			names_add(run->pool, &request->roots, root);
			run->named_roots = true;
			break;
		case 'R':
			if (!front_directory(run, here, &run->system_root))
				return false;
			break;
		case 'F':
			run->force = true;
			break;
		case 'D':
			run->dry_run = true;
			break;
		case 'Q':
			run->quiet = true;
			break;
		case 'h':
			request->help = true;
			return true;
		default:
			return front_refuse_option(run, option, words);
		}
	}
	if (optind < count)
		return front_refuse(run, "unknown argument '%s'", words[optind]);
	if (lacks_version(request))
		return front_refuse(run, "hand-over needs a version");
	return request->action || front_refuse(run, "give sync, status, check or remove");
}

static bool resolve_system_root(struct placement *run)
{
	const char *named = run->system_root ?: getenv("DPKG_ROOT");

	if (!named || !*named)
		return true;

	const char *real = path_real(run->pool, named);

	if (!real || !path_is_directory(real))
		return placement_fail(run, "cannot enter %s", named);
	run->system_root = text_equal(real, "/") ? NULL : real;
	return true;
}

/* Only a payload that is known to be gone counts as missing, since sync then removes the adapter.
 */
static bool map_payload(struct placement *run)
{
	const char *path = sysroot_outside(run->pool, run->system_root, payload_path(run));
	struct error err;

	if (!path)
		return errno == ENOENT ||
		       placement_fail(run, "cannot read %s: %m", payload_path(run));
	return file_map(run->pool, path, &run->payload, &err) ||
	       placement_fail(run, "%s", err.cause);
}

int front_command(struct placement *run, int count, char **words)
{
	struct command_request request = { 0 };

	run->in_hook = getenv(HOOK_VARIABLE) != NULL;
	if (!read_arguments(run, count, words, &request))
		return FRONT_USAGE;
	if (request.help) {
		print_usage(run->profile);
		return FRONT_DONE;
	}
	if (!request.action || !resolve_system_root(run) || !map_payload(run))
		return FRONT_FAILED;

	bool knows_all_roots = run->named_roots || configured_roots(run, &request.roots);

	return request.action->run(run, &request) && knows_all_roots ? FRONT_DONE : FRONT_FAILED;
}
