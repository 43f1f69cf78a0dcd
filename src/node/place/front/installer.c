#include "node/place/front/front.h"

#include <getopt.h>
#include <gnu/libc-version.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "node/place/companions.h"
#include "node/place/front/prefix_tree.h"
#include "node/place/reconcile.h"

struct installer_request {
	struct names roots;
	const char *prefix;
	const char *extract_folder;
	bool extract_only, uninstall, help;
	struct tree_files payload;
};

static void print_usage(const struct profile *profile)
{
	const struct receipt *ours = &profile->receipt;

	printf("usage: sh INSTALLER [OPTION]...\n\n"
	       "Installs the %s adapter for oneAPI %s into the first place that has this release:\n"
	       "$ONEAPI_ROOT, the runtime in use (an active conda environment or venv too),\n"
	       "~/intel/oneapi, ~/.local, the roots in " ONEAPI_ROOTS_FILE ", " ONEAPI_DEFAULT_ROOT
	       ".\n"
	       "It asks no questions. This is build %s.\n\n"
	       "  -i, --install-dir DIR, --oneapi-root DIR\n"
	       "                            this oneAPI root or runtime directory; may repeat\n"
	       "      --prefix DIR          leave oneAPI alone: make a tree with env.sh and "
	       "modulefiles\n"
	       "  -u, --uninstall           remove what the same options installed\n"
	       "      --force               replace a newer build, or set a foreign adapter aside\n"
	       "                            until --uninstall\n"
	       "      --dry-run             say what would be done\n"
	       "  -f, --extract-folder DIR  unpack the payload into DIR as well\n"
	       "  -x, --extract-only        only unpack it, by default into ./%s\n"
	       "  -y, --yes                 accepted, and not needed\n"
	       "  -h, --help\n\n"
	       "Exit status: 0 done, 1 failed or no matching oneAPI, 2 wrong usage.\n",
	       profile->backend->name, ours->oneapi_version, ours->version, ours->package);
}

static bool read_option(struct placement *run, int option, char **words,
			struct installer_request *request)
{
	const char *root;

	switch (option) {
	case 'i':
		if (!front_directory(run, words[0], &root))
			return false;
		names_add(run->pool, &request->roots, root);
		run->named_roots = true;
		return true;
	case 'P':
		return front_directory(run, words[0], &request->prefix);
	case 'f':
		return front_directory(run, words[0], &request->extract_folder);
	case 'x':
		request->extract_only = true;
		return true;
	case 'u':
		request->uninstall = true;
		return true;
	case 'F':
		run->force = true;
		return true;
	case 'D':
		run->dry_run = true;
		return true;
	case 'h':
		request->help = true;
		return true;
	case 'y':
		return true;
	default:
		return front_refuse_option(run, option, words);
	}
}

/* The flags with one letter are those of Codeplay's installer. */
static bool read_arguments(struct placement *run, int count, char **words,
			   struct installer_request *request)
{
	static const struct option options[] = {
		{ "install-dir", required_argument, NULL, 'i' },
		{ "oneapi-root", required_argument, NULL, 'i' },
		{ "prefix", required_argument, NULL, 'P' },
		{ "extract-folder", required_argument, NULL, 'f' },
		{ "extract-only", no_argument, NULL, 'x' },
		{ "uninstall", no_argument, NULL, 'u' },
		{ "force", no_argument, NULL, 'F' },
		{ "dry-run", no_argument, NULL, 'D' },
		{ "yes", no_argument, NULL, 'y' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};

	for (int option; (option = getopt_long(count, words, "-:i:f:xuyh", options, NULL)) != -1;)
		if (!read_option(run, option, words, request))
			return false;
	if (optind < count)
		return front_refuse(run, "unknown argument '%s'", words[optind]);
	if (request->extract_only && request->uninstall)
		return front_refuse(run, "give one of --extract-only and --uninstall");
	if (request->extract_only && request->prefix)
		return front_refuse(run,
				    "--extract-only goes with --extract-folder, not with --prefix");
	if (request->extract_only && !request->extract_folder)
		request->extract_folder =
			path_join(run->pool, words[0], run->profile->receipt.package);
	return true;
}

/* From the current directory. */
static bool map_payload(struct placement *run, struct tree_files *files)
{
	const char *adapter = path_join(run->pool, "lib", run->profile->receipt.file_name);
	struct error err;

	FOR_EACH(path, run->profile->tree_files) {
		struct tree_file *file = LIST_ADD(run->pool, *files, { .path = *path });

		if (!file_map(run->pool, *path, &file->content, &err))
			return placement_fail(run, "%s", err.cause);
	}
	return file_map(run->pool, adapter, &run->payload, &err) ||
	       placement_fail(run, "%s", err.cause);
}

/* Only a warning: the machine that installs into a shared tree may not be one that runs programs.
 */
static void check_glibc(const struct placement *run)
{
	if (!version_suffices(gnu_get_libc_version(), run->profile->glibc))
		placement_warn(run,
			       "the adapter will not load here: it needs glibc %s, and this "
			       "machine has %s",
			       run->profile->glibc, gnu_get_libc_version());
}

/* No hook takes the installer's adapter out when the runtime beside it is replaced, so this does.
 */
static enum visit_outcome find_runtime_to_serve(struct libdir *libdir, void *data)
{
	const struct libdir_request request = { .goal = GOAL_SYNC,
						.runtime = judgement_of(libdir) };

	(void)data;
	if (judgement_accepts(libdir, &request.runtime))
		return VISIT_DONE;
	if (request.runtime.has_runtime && libdir_has_our_files(libdir)) {
		struct unified unified = unified_open(libdir);
		struct decision decision = reconcile_apply(&unified, &request);

		reconcile_report_withdrawal(&decision, ", whose runtime has changed");
	}
	return VISIT_NOTHING_HERE;
}

static enum visit_outcome find_runtime_for_prefix(struct libdir *libdir, void *data)
{
	struct judgement runtime = judgement_of(libdir);

	(void)data;
	if (!judgement_accepts(libdir, &runtime))
		return VISIT_NOTHING_HERE;
	judgement_report_warning(libdir, &runtime);
	companions_check(libdir);
	return VISIT_DONE;
}

/* The first of the roots that has a runtime that fits, or NULL. */
static const char *require_runtime(struct placement *run, const struct installer_request *request,
				   struct names roots, struct oneapi *runtime)
{
	libdir_visitor *visit = request->prefix ? find_runtime_for_prefix : find_runtime_to_serve;
	const char *root = libdir_first_root(run, roots, visit, runtime);

	if (!root)
		placement_warn(
			run,
			"no oneAPI %s runtime in %s; name its root with --oneapi-root, or get the "
			"installer for your release",
			run->profile->receipt.oneapi_version, libdir_describe_roots(run, roots));
	return root;
}

static enum visit_outcome install_in(struct libdir *libdir, void *data)
{
	const struct installer_request *request = data;
	const struct placement *run = libdir->run;
	struct decision decision;
	enum visit_outcome outcome = reconcile_sync(libdir, &decision);

	if (outcome != VISIT_DONE || decision.newer_version || folder_has_failed(&libdir->folder))
		return outcome;
	companions_warn_if_off_the_path(libdir);

	const char *program = run->dry_run ? NULL : node_home_install(libdir, request->payload);

	if (program && run->profile->backend->has_gpus)
		placement_say(run, "to check the GPU, run %s doctor",
			      shell_word(libdir->pool, program));
	return VISIT_DONE;
}

static bool install(struct placement *run, struct installer_request *request)
{
	struct oneapi runtime = { 0 };
	const char *root = NULL;

	FOR_EACH(named, request->roots)
		if (!(root = require_runtime(run, request, (struct names){ named, 1 }, &runtime)))
			return false;
	if (!root && !(root = require_runtime(run, request, front_usual_roots(run), &runtime)))
		return false;
	check_glibc(run);
	if (request->prefix)
		return prefix_tree_install(run, request->prefix, request->payload, root, &runtime);

	struct names roots = request->roots.count ? request->roots : (struct names){ &root, 1 };
	struct visit_tally tally = libdir_visit_all(
		run, roots, (struct libdir_search){ .visit = install_in, .data = request });

	return tally.done && !tally.failed;
}

static enum visit_outcome find_our_adapter(struct libdir *libdir, void *data)
{
	const struct libdir_request request = { .goal = GOAL_REMOVE };
	struct unified unified = unified_open(libdir);

	(void)data;
	return reconcile_look(&unified, &request).action == ACTION_WITHDRAW ? VISIT_DONE
									    : VISIT_NOTHING_HERE;
}

static bool uninstall(struct placement *run, const struct installer_request *request)
{
	struct oneapi runtime;

	if (request->prefix)
		return prefix_tree_uninstall(run, request->prefix);
	if (request->roots.count)
		return reconcile_remove(run, request->roots);

	struct names roots = front_usual_roots(run);
	const char *root = libdir_first_root(run, roots, find_our_adapter, &runtime);

	return reconcile_remove(run, root ? (struct names){ &root, 1 } : roots);
}

static bool carry_out(struct placement *run, struct installer_request *request)
{
	if (request->uninstall)
		return uninstall(run, request);
	if (request->extract_folder &&
	    !prefix_tree_extract(run, request->extract_folder, request->payload))
		return false;
	return request->extract_only || install(run, request);
}

int front_installer(struct placement *run, int count, char **words)
{
	struct installer_request request = { 0 };

	if (!read_arguments(run, count, words, &request))
		return FRONT_USAGE;
	if (request.help) {
		print_usage(run->profile);
		return FRONT_DONE;
	}
	if (!map_payload(run, &request.payload))
		return FRONT_FAILED;
	/* The environment may name relative places. Under sudo -u, this user may not be able to go
	 * back. */
	if (chdir(words[0]) < 0 && chdir("/") < 0)
		return FRONT_FAILED;
	return carry_out(run, &request) ? FRONT_DONE : FRONT_FAILED;
}
