#include "lib/base/url.h"

#include <string.h>

#include "lib/base/text.h"

#define HOST_AND_PORT "^([-A-Za-z0-9._]+|\\[[0-9A-Fa-f:.]+])(:[0-9]{1,5})?$"

bool url_is(const char *text)
{
	return text_matches(text, "^[A-Za-z][-A-Za-z0-9+.]*://");
}

/*
 * Whether "HOST:PORT/a@b" or "USER:PASSWORD@HOST/a@b" is what it seems to be. Either could also be
 * a password with a raw '/' in it, which ends at the later '@'.
 */
static bool is_real_host(const char *host, const char *last_at)
{
	if (!text_matches(host, HOST_AND_PORT))
		return false;
	if (strchr(host, '.') || host[0] == '[' || text_matches(host, "^localhost(:|$)"))
		return true;
	return last_at[-1] == '/'; /* a scope, as in /repo/@hpc */
}

/* Where the host starts, in an address without its scheme. */
static const char *find_host(struct pool *pool, const char *address)
{
	size_t size = strcspn(address, "/?#");
	const char *at = memrchr(address, '@', size), *last_at = strrchr(address, '@');
	const char *host = at ? at + 1 : address;
	bool may_have_password = memchr(address, ':', size) != NULL;

	if (!may_have_password || last_at == at)
		return host;
	if (is_real_host(pool_copy(pool, host, (size_t)(address + size - host)), last_at))
		return host;
	return last_at + 1;
}

/*
 * Not left to libcurl's parser, which came with 7.62 while RHEL 8 has 7.61. Besides, an address
 * that does not parse is just the one that ends up in an error message.
 */
const char *url_public(struct pool *pool, const char *url)
{
	if (!url_is(url))
		return url;

	const char *address = strstr(url, "://") + 3;
	const char *host = find_host(pool, address);

	return text_format(pool, "%.*s%.*s", (int)(address - url), url, (int)strcspn(host, "?#"),
			   host);
}
