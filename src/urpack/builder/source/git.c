/* A partial, sparse fetch: one commit's trees, and the files of the directories that we build. */
#include "urpack/builder/source/source.h"

#include <poll.h>
#include <stdarg.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "urpack/builder/source/source_tree.h"
#include "urpack/io/download.h"

/* The user's configuration still counts for proxies and certificates, but not for these. */
#define SETTINGS                                                                                   \
	"[core]\nrepositoryformatversion = 1\nbare = false\nsparseCheckout = true\n"               \
	"sparseCheckoutCone = false\nautocrlf = false\nsymlinks = true\nhooksPath = /dev/null\n"   \
	"attributesFile = /dev/null\nfsmonitor = false\n"                                          \
	"[protocol]\nversion = 2\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"                   \
	"[extensions]\npartialClone = origin\n"                                                    \
	"[remote \"origin\"]\npromisor = true\npartialCloneFilter = blob:none\n"

/* In a file that only we can read, so that a password in the address shows in no command line. */
static const char *settings_for(struct pool *pool, const char *url, long stall_seconds)
{
	struct buffer text = { .pool = pool };

	buffer_format(&text, SETTINGS "url = \"");
	for (const char *at = url; *at; at++)
		buffer_format(&text, strchr("\"\\", *at) ? "\\%c" : "%c", *at);
	buffer_format(&text, "\"\n[http]\nlowSpeedLimit = 1000\nlowSpeedTime = %ld\n",
		      stall_seconds);
	return buffer_text(&text);
}

/* Some versions of git quote the address whole. */
static const char *without_secrets(struct pool *pool, const char *text, const char *url)
{
	struct names words = names_split(pool, text, " \n"), clean = { 0 };
	bool secret = !text_equal(url, url_public(pool, url));

	FOR_EACH(word, words)
		names_add(pool, &clean,
			  secret && strstr(*word, "://") ? url_public(pool, url) : *word);
	return names_join(pool, clean, " ");
}

/* A repository whose origin is `url`, and how git runs there. */
struct git_session {
	const char *url;
	long patience;
	struct process process;
};

/* The same failures as a download tries again, in git's words. */
static bool may_pass(const char *complaint)
{
	return text_matches(complaint,
			    "returned error: (408|429|5)|RPC failed|early EOF|Failed to connect|"
			    "timed out|too slow|Connection reset|Empty reply|transfer closed|"
			    "unexpected disconnect|hung up|gnutls_handshake|SSL_connect") &&
	       !text_matches(complaint, "(HTTP|returned error:) 40[0-7]|not our ref");
}

NULL_TERMINATED static bool run_git(struct pool *pool, const struct git_session *session,
				    struct process_result *result, struct error *err, ...)
{
	struct process git = session->process;
	va_list args;

	names_add(pool, &git.argv, "git");
	va_start(args, err);
	for (const char *word; (word = va_arg(args, const char *));)
		names_add(pool, &git.argv, word);
	va_end(args);
	for (int round = 0; !process_check(pool, &git, result, err); round++) {
		const char *cause = without_secrets(pool, err->cause, session->url);

		if (round + 1 == DOWNLOAD_TRIES || !may_pass(cause))
			return fail(err, err->remedy, "%s", cause);
		poll(NULL, 0, (int)download_pause_ms(session->patience, round));
		log_step("asking %s again, after: %s", url_public(pool, session->url), cause);
	}
	return true;
}

static bool prepare(struct pool *pool, const struct git_session *git, struct error *err)
{
	const char *inside = path_join(pool, git->process.directory, ".git");

	/* The tree's attributes must not run a filter program. */
	return run_git(pool, git, NULL, err, "init", "--quiet", "--template=", NULL) &&
	       file_write(path_join(pool, inside, "config"), 0600,
			  text_bytes(settings_for(pool, git->url, git->patience)), err) &&
	       file_write(path_join(pool, inside, "info/attributes"), 0644,
			  text_bytes("* -filter -ident\n"), err) &&
	       file_write(path_join(pool, inside, "info/sparse-checkout"), 0644,
			  text_bytes(source_tree_sparse_patterns(pool)), err);
}

/* Makes the empty `directory` a repository whose origin is `url`. */
static bool start(struct pool *pool, const char *url, const char *directory,
		  struct git_session *git, struct error *err)
{
	const char *scheme = text_lower(pool, text_capture(pool, url, "^([A-Za-z]+):"));

	git->url = url;
	if (!download_patience(&git->patience, err))
		return false;
	git->process = (struct process){ .directory = directory,
					 .time_limit = 60 * (unsigned)git->patience };
	names_add_all(pool, &git->process.environment, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0",
		      "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
		      "GIT_COMMON_DIR", "GIT_DEFAULT_HASH",
		      text_format(pool, "GIT_ALLOW_PROTOCOL=https:%s", scheme), NULL);
	return prepare(pool, git, err);
}

bool git_checkout(struct pool *pool, const struct release *release, const char *directory,
		  const char **commit, struct error *err)
{
	const char *revision =
		release->commit ? release->commit : text_format(pool, "refs/tags/%s", release->tag);
	struct process_result head;
	struct git_session git;

	log_step("fetching %s from %s", revision, url_public(pool, release->git));
	if (!start(pool, release->git, directory, &git, err) ||
	    !run_git(pool, &git, NULL, err, "fetch", "--quiet", "--depth=1", "--no-tags",
		     "--filter=blob:none", "origin", revision, NULL) ||
	    !run_git(pool, &git, NULL, err, "checkout", "--quiet", "--force", "--detach",
		     release->commit ? release->commit : "FETCH_HEAD", NULL) ||
	    !run_git(pool, &git, &head, err, "rev-parse", "HEAD", NULL))
		return false;
	*commit = text_trim(pool, head.output);
	return true;
}

bool git_list_tags(struct pool *pool, const char *url, const char *directory, const char **listing,
		   struct error *err)
{
	struct process_result result;
	struct git_session git;

	if (!start(pool, url, directory, &git, err) ||
	    !run_git(pool, &git, &result, err, "ls-remote", "--tags", "origin", NULL))
		return false;
	*listing = result.output;
	return true;
}
