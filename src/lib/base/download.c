#include "lib/base/download.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/base/transfer.h"
#include "lib/base/url.h"

enum {
	ROUNDS = 4,
	DEFAULT_PATIENCE = 30
};

bool download_patience(long *seconds, struct error *err)
{
	const char *text = getenv("URPACK_NETWORK_TIMEOUT");

	*seconds = DEFAULT_PATIENCE;
	if (!text || !*text)
		return true;
	if (!text_matches(text, "^[1-9][0-9]{0,3}$"))
		return fail(err, "set it to 1 to 9999 seconds, or unset it",
			    "URPACK_NETWORK_TIMEOUT is '%s'", text);
	*seconds = strtol(text, NULL, 10);
	return true;
}

/* What the server asks for, else 1, 2 and 4 seconds with the default patience. */
static long pause_after(const struct transfer *transfer, long patience, int round)
{
	if (transfer->retry_after > 0)
		return 1000 * transfer->retry_after;
	return (1000 * patience / DEFAULT_PATIENCE) << round;
}

bool download_run(struct pool *pool, const struct download *download, const char **sha256,
		  struct error *err)
{
	size_t count = download->urls.count;
	const char **causes = pool_alloc(pool, count * sizeof(*causes));
	bool *hopeless = pool_alloc(pool, count * sizeof(*hopeless));
	struct buffer report = { .pool = pool };
	long patience, pause_ms = 0;

	if (!download_patience(&patience, err))
		return false;
	/* No pause after a round means that no address is worth another try. */
	for (int round = 0; round < ROUNDS && (!round || pause_ms); round++) {
		poll(NULL, 0, (int)pause_ms);
		pause_ms = 0;
		for (size_t i = 0; i < count; i++) {
			struct transfer transfer = { .pool = pool, .url = download->urls.items[i] };

			if (hopeless[i])
				continue;
			log_step("downloading %s%s", url_public(pool, transfer.url),
				 round ? text_format(pool, " again, after: %s", causes[i]) : "");

			enum transfer_outcome outcome =
				transfer_run(download, &transfer, patience, &causes[i]);

			*sha256 = transfer.sha256;
			errno = transfer.write_errno;
			if (outcome == TRANSFER_DONE)
				return true;
			if (outcome == TRANSFER_STOP)
				return fail_errno(err, "cannot write %s: %m", download->path);
			hopeless[i] = outcome == TRANSFER_TRY_ELSEWHERE;

			long wanted_ms = pause_after(&transfer, patience, round);

			if (!hopeless[i] && wanted_ms > pause_ms)
				pause_ms = wanted_ms;
		}
	}
	for (size_t i = 0; i < count; i++)
		buffer_format(&report, "%s%s: %s", i ? "\n  nor " : "",
			      url_public(pool, download->urls.items[i]), causes[i]);
	return fail(err, download->remedy, "cannot download %s", buffer_text(&report));
}
