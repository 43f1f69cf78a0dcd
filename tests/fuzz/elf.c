/* Every reader of a library: the ELF facts, the audit, and the guard's view of a loader. */
#include <stdint.h>
#include <stdlib.h>

#include "lib/model/provenance.h"
#include "lib/oneapi/interface.h"
#include "urpack/audit/audit.h"
#include "urpack/io/digest.h"

static void read_for_the_guard(struct pool *pool, struct bytes image)
{
	const struct guard_interface *guard = interface_find_guard(pool, image);
	struct guard_loader loader;

	if (guard)
		interface_of_guard(pool, guard);
	/* Both walk the names that were found, so one that runs past the image shows. */
	if (guard_loader_read(image.data, image.size, &loader)) {
		guard_loader_has_table(&loader, "GraphExp");
		guard_loader_exports(&loader, "urGraphGetIdExp");
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct release release = { .version = "2025.3", .umf_version = "1.0" };
	const struct audit_request request = { .item = { .backend = default_backend,
							 .release = &release },
					       .name = "fuzz.so",
					       .library = { data, size } };
	AUTO_POOL struct pool pool = { 0 };
	struct findings findings = { 0 };
	struct artifact artifact;
	struct error err;

	if (!digest_setup(&err))
		abort();
	read_for_the_guard(&pool, request.library);
	if (audit_library(&pool, &request, &findings, &artifact, &err) &&
	    !findings_failed(findings) && !json_keep(&pool, artifact_provenance(&artifact)))
		abort();
	return 0;
}
