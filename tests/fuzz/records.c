/* The small readers: receipts, provenance records and addresses. Each input is read as all three.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/base/url.h"
#include "lib/model/provenance.h"
#include "lib/model/receipt.h"

static bool is_word(const char *text)
{
	return !text || text_matches(text, "^" RECEIPT_WORD "$");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *text = pool_copy(&pool, data, size);
	struct provenance provenance;
	struct receipt receipt;
	struct error err;

	if (receipt_read(&pool, text, &receipt) &&
	    !(is_word(receipt.package) && is_word(receipt.file_name)))
		abort();
	if (provenance_read(&pool, text, &provenance, &err) && provenance.guarded &&
	    !provenance.record)
		abort();
	if (url_is(text) && strpbrk(url_public(&pool, text), "?#"))
		abort();
	return 0;
}
