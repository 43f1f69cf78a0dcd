#include "lib/oneapi/unserved.h"

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/receipt.h"

static bool read_receipt(struct pool *pool, const struct oneapi *oneapi,
			 const struct backend *backend, struct receipt *receipt)
{
	const char *name = receipt_file_name(pool, backend);

	return receipt_read(pool, file_text(pool, path_join(pool, oneapi->library_directory, name)),
			    receipt);
}

/* One that an earlier release left behind does not count. */
static bool has_adapter(struct pool *pool, const struct oneapi *oneapi,
			const struct backend *backend)
{
	struct receipt receipt;

	if (read_receipt(pool, oneapi, backend, &receipt) &&
	    !text_equal(receipt.oneapi_version, oneapi->version))
		return false;
	return path_is_file(
		path_join(pool, oneapi->library_directory, backend_soname(pool, backend)));
}

static bool is_used(struct pool *pool, const struct manifest *manifest, struct oneapis installed,
		    const struct backend *backend)
{
	struct receipt receipt;

	FOR_EACH(item, manifest->items)
		if (item->backend == backend)
			return true;
	FOR_EACH(oneapi, installed)
		if (read_receipt(pool, oneapi, backend, &receipt))
			return true;
	return false;
}

struct names unserved_packages(struct pool *pool, const struct manifest *manifest,
			       struct oneapis installed, const struct oneapi *oneapi)
{
	const struct release *known = releases_find(manifest->releases, oneapi->version);
	const struct release release = { .version = oneapi->version };
	struct LIST_OF(const struct backend *) wanted = { 0 };
	struct names packages = { 0 };

	if (known && known->unavailable)
		return packages;
	FOR_EACH(backend, backends)
		if (is_used(pool, manifest, installed, *backend))
			LIST_ADD(pool, wanted, *backend);
	if (!wanted.count)
		LIST_ADD(pool, wanted, default_backend);
	FOR_EACH(backend, wanted) {
		struct item item = { .backend = *backend, .release = &release };

		if (!has_adapter(pool, oneapi, *backend))
			names_add(pool, &packages,
				  item_package_name(pool, &manifest->package, item));
	}
	return packages;
}
