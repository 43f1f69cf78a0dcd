#include "urpack/io/download.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/base/error.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/names.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "urpack/io/digest.h"

enum transfer_outcome {
	TRANSFER_DONE,
	TRANSFER_TRY_AGAIN,
	TRANSFER_TRY_ELSEWHERE, /* this address will not get better */
	TRANSFER_STOP, /* the file cannot be written: see write_errno */
};

/* One request, with the redirects that it leads to. */
struct transfer {
	struct pool *pool;
	const char *url;
	int fd;
	int write_errno;
	struct digest *digest;
	const char *sha256;
	long long size;
	bool too_large;
	bool web_page;
	long retry_after;
	time_t shown_at; /* of the progress line; 0 while there is none */
};

enum {
	MOST_REDIRECTS = 10,
	LONGEST_RETRY_AFTER = 120
};

static size_t on_data(char *data, size_t one, size_t size, void *context)
{
	struct transfer *transfer = context;

	(void)one;
	if (!transfer->size && size)
		transfer->web_page = data[0] == '<' && (size < 2 || data[1] != '?');
	transfer->size += (long long)size;
	transfer->too_large = transfer->size > DOWNLOAD_SIZE_LIMIT;
	if (transfer->too_large)
		return 0;
	if (!file_write_all(transfer->fd, (struct bytes){ data, size })) {
		transfer->write_errno = errno;
		return 0;
	}
	digest_add(transfer->digest, data, size);
	return size;
}

/* Retry-After holds seconds or a date. libcurl reads it only from 7.66, and RHEL 8 has 7.61. */
static size_t on_header(char *data, size_t one, size_t size, void *context)
{
	static const char name[] = "Retry-After:";
	AUTO_POOL struct pool pool = { 0 };
	struct transfer *transfer = context;
	const char *line = pool_copy(&pool, data, size);

	(void)one;
	if (strncasecmp(line, name, strlen(name)) == 0) {
		const char *value = text_trim(&pool, line + strlen(name));

		transfer->retry_after = text_matches(value, "^[0-9]+$")
						? strtol(value, NULL, 10)
						: (long)(curl_getdate(value, NULL) - time(NULL));
	}
	return size;
}

static int on_progress(void *context, curl_off_t total, curl_off_t done, curl_off_t sent_total,
		       curl_off_t sent)
{
	struct transfer *transfer = context;

	(void)sent_total, (void)sent;
	if (!done || transfer->shown_at == time(NULL))
		return 0;
	transfer->shown_at = time(NULL);

	AUTO_POOL struct pool pool = { 0 };
	const char *whole = total > 0 ? text_format(&pool, " of %.1f", (double)total / 1e6) : "";

	log_status(text_format(&pool, "  %.1f%s MB", (double)done / 1e6, whole));
	return 0;
}

static void allow_protocols(CURL *curl, const char *url)
{
	bool secure = strncasecmp(url, "https:", 6) == 0;

#if LIBCURL_VERSION_NUM >= 0x075500
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https,http,file");
	curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "https,http");
#else
	long web = CURLPROTO_HTTPS | CURLPROTO_HTTP;

	curl_easy_setopt(curl, CURLOPT_PROTOCOLS, web | CURLPROTO_FILE);
	curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS, secure ? (long)CURLPROTO_HTTPS : web);
#endif
}

static void configure(CURL *curl, struct transfer *transfer, long patience)
{
	/* The curl program reads these variables; the library does not. */
	const char *authorities = getenv("CURL_CA_BUNDLE");

	if (!authorities || !*authorities)
		authorities = getenv("SSL_CERT_FILE");
	if (authorities && *authorities)
		curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
	allow_protocols(curl, transfer->url);
	curl_easy_setopt(curl, CURLOPT_URL, transfer->url);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "urpack");
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
	curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
	curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
	curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)DOWNLOAD_SIZE_LIMIT);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, patience);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1000L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, patience);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, 240 * patience);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
	curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
	curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
	curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
	curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
	curl_easy_setopt(curl, CURLOPT_NOPROGRESS, (long)!log_has_status());
}

/* libcurl's fixed texts only: its detailed ones may quote a part of the address. */
static enum transfer_outcome judge_failure(CURL *curl, CURLcode code,
					   const struct transfer *transfer, const char **cause)
{
	long status = 0, proxy_status = 0;

	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(curl, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
	*cause = curl_easy_strerror(code);
	if (proxy_status >= 400 || code == CURLE_HTTP_RETURNED_ERROR) {
		status = proxy_status >= 400 ? proxy_status : status;
		*cause = text_format(transfer->pool, "the %s answered HTTP %ld",
				     status == proxy_status ? "proxy" : "server", status);
		return status == 408 || status == 429 || status >= 500 ? TRANSFER_TRY_AGAIN
								       : TRANSFER_TRY_ELSEWHERE;
	}
	if (transfer->too_large || code == CURLE_FILESIZE_EXCEEDED)
		*cause = "it is larger than the limit of 2 GiB";
	else if (code == CURLE_UNSUPPORTED_PROTOCOL && status / 100 == 3)
		*cause = "it redirects to a less secure protocol, which is refused";
	else if (code == CURLE_TOO_MANY_REDIRECTS)
		*cause = "it redirects in a loop, or more than 10 times";
	else if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT)
		*cause = "its certificate is not trusted (CURL_CA_BUNDLE names a cluster's own "
			 "authority)";
	else if (code == CURLE_OPERATION_TIMEDOUT)
		*cause = "it stalled (URPACK_NETWORK_TIMEOUT sets how many seconds to wait)";
	else if (code == CURLE_PARTIAL_FILE)
		*cause = "the reply was cut short";
	else if (code == CURLE_COULDNT_CONNECT)
		*cause = "cannot connect to the server, or to the proxy if one is set";
	switch (code) {
	case CURLE_COULDNT_CONNECT:
	case CURLE_OPERATION_TIMEDOUT:
	case CURLE_PARTIAL_FILE:
	case CURLE_GOT_NOTHING:
	case CURLE_SEND_ERROR:
	case CURLE_RECV_ERROR:
	case CURLE_SSL_CONNECT_ERROR:
	case CURLE_HTTP2:
	case CURLE_HTTP2_STREAM:
		return TRANSFER_TRY_AGAIN;
	default:
		return TRANSFER_TRY_ELSEWHERE;
	}
}

static enum transfer_outcome judge_content(const struct download *download,
					   struct transfer *transfer, const char **cause)
{
	transfer->sha256 = digest_end(transfer->pool, transfer->digest);
	if (text_equal(transfer->sha256, download->sha256))
		return TRANSFER_DONE;
	if (transfer->web_page)
		*cause = "it gave a web page, not the file; a login page or a filter may be in the "
			 "way";
	else if (download->sha256)
		*cause = text_format(transfer->pool, "its %lld bytes have the SHA-256 %s, not %s",
				     transfer->size, transfer->sha256, download->sha256);
	else
		return TRANSFER_DONE;
	return TRANSFER_TRY_ELSEWHERE;
}

static void setup_library(void)
{
	/* With CURLOPT_NOSIGNAL libcurl leaves this to us, and a TLS library can raise it. */
	signal(SIGPIPE, SIG_IGN);
	curl_global_init(CURL_GLOBAL_DEFAULT);
}

/* The caller sets `pool` and `url`. Unless it is done, *cause says why not. */
static enum transfer_outcome transfer_run(const struct download *download,
					  struct transfer *transfer, long patience,
					  const char **cause)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	AUTO_FD int fd = open(download->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	transfer->fd = fd;
	transfer->write_errno = fd < 0 ? errno : 0;
	transfer->digest = digest_begin(transfer->pool);
	if (fd < 0)
		return TRANSFER_STOP;
	pthread_once(&once, setup_library);

	CURL *curl = curl_easy_init();

	if (!curl)
		abort();
	configure(curl, transfer, patience);

	CURLcode code = curl_easy_perform(curl);
	enum transfer_outcome outcome = code == CURLE_OK
						? judge_content(download, transfer, cause)
						: judge_failure(curl, code, transfer, cause);

	curl_easy_cleanup(curl);
	if (transfer->shown_at)
		log_status("");
	if (outcome == TRANSFER_TRY_AGAIN && transfer->retry_after > LONGEST_RETRY_AFTER) {
		*cause = text_format(transfer->pool, "%s, and asks us to wait %ld seconds", *cause,
				     transfer->retry_after);
		return TRANSFER_TRY_ELSEWHERE;
	}
	return transfer->write_errno ? TRANSFER_STOP : outcome;
}

enum {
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

long download_pause_ms(long patience, int round)
{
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
	for (int round = 0; round < DOWNLOAD_TRIES && (!round || pause_ms); round++) {
		poll(NULL, 0, (int)pause_ms);
		pause_ms = 0;
		for (size_t i = 0; i < count; i++) {
			struct transfer transfer = { .pool = pool, .url = download->urls.items[i] };

			if (hopeless[i])
				continue;
			if (round || !download->quiet)
				log_step("downloading %s%s", url_public(pool, transfer.url),
					 round ? text_format(pool, " again, after: %s", causes[i])
					       : "");

			enum transfer_outcome outcome =
				transfer_run(download, &transfer, patience, &causes[i]);

			*sha256 = transfer.sha256;
			errno = transfer.write_errno;
			if (outcome == TRANSFER_DONE)
				return true;
			if (outcome == TRANSFER_STOP)
				return fail_errno(err, "cannot write %s: %m", download->path);
			hopeless[i] = outcome == TRANSFER_TRY_ELSEWHERE;

			long wanted_ms = transfer.retry_after > 0
						 ? 1000 * transfer.retry_after
						 : download_pause_ms(patience, round);

			if (!hopeless[i] && wanted_ms > pause_ms)
				pause_ms = wanted_ms;
		}
	}
	for (size_t i = 0; i < count; i++)
		buffer_format(&report, "%s%s: %s", i ? "\n  nor " : "",
			      url_public(pool, download->urls.items[i]), causes[i]);
	return fail(err, download->remedy, "cannot download %s", buffer_text(&report));
}
