#include "lib/base/digest.h"

#include <stdlib.h>

#include <rpm/rpmpgp.h>

/* librpm is linked in any case, and uses the distribution's own (FIPS-approved) crypto library. */
bool digest_setup(struct error *err)
{
	return rpmInitCrypto() == 0 ||
	       fail(err, "reinstall librpm", "librpm's crypto library does not start");
}

static void drop_digest(void *resource)
{
	const struct digest *digest = resource;

	if (digest->context)
		rpmDigestFinal(digest->context, NULL, NULL, 0);
}

struct digest *digest_begin(struct pool *pool)
{
	struct digest *digest = pool_alloc(pool, sizeof(*digest));

	digest->context = rpmDigestInit(PGPHASHALGO_SHA256, RPMDIGEST_NONE);
	if (!digest->context)
		abort();
	pool_defer(pool, drop_digest, digest);
	return digest;
}

void digest_add(struct digest *digest, const void *data, size_t size)
{
	if (size)
		rpmDigestUpdate(digest->context, data, size);
}

const char *digest_end(struct pool *pool, struct digest *digest)
{
	void *hex = NULL;

	rpmDigestFinal(digest->context, &hex, NULL, 1);
	digest->context = NULL;
	pool_defer(pool, free, hex);
	return hex;
}
