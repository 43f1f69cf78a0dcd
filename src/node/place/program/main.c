/*
 * The placement program. Each adapter package carries a copy as its command, and each installer and
 * tar has one in libexec. It links only the C library, and loads and runs nothing else.
 */
#include <signal.h>
#include <sys/stat.h>

#include "lib/base/text.h"
#include "node/place/front/front.h"

/* urpack fills this in, in the file. The attribute keeps the compiler from assuming its content. */
__attribute__((used)) char written_profile[PROFILE_ROOM] = PROFILE_MARK;

static int run_front_end(struct placement *run, int count, char **words)
{
	if (run->profile->receipt.placed_by == RECEIPT_BY_HOOK)
		return front_command(run, count, words);
	if (count > 2 && text_equal(words[1], "install"))
		return front_installer(run, count - 2, words + 2);
	/* By this the installer's stub learns whether programs may run where it has unpacked this
	 * one. */
	if (count > 1 && text_equal(words[1], "probe"))
		return FRONT_DONE;
	return front_paths(run, words[0]);
}

int main(int count, char **words)
{
	AUTO_POOL struct pool pool = { 0 };
	struct profile profile;
	struct placement run = { .pool = &pool, .profile = &profile };

	if (count < 1 || !profile_read(&pool, written_profile, &profile)) {
		fputs("this program works only as a part of a package that urpack has made\n",
		      stderr);
		return FRONT_FAILED;
	}
	umask(022);
	/* A write past the file size limit is then an error like any other. */
	signal(SIGXFSZ, SIG_IGN);

	int status = run_front_end(&run, count, words);

	return fflush(stdout) == 0 ? status : FRONT_FAILED;
}
