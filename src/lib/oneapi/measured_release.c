#include "lib/oneapi/measured_release.h"

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/oneapi/interface.h"

struct release measured_release(struct pool *pool, const struct oneapi *oneapi)
{
	struct loader_interface loader = interface_of_loader(pool, oneapi->loader, false);
	struct names directories = oneapi_library_path(pool, NULL, oneapi);
	struct release release = { .version = oneapi->version, .tables = loader.tables };

	/* A root keeps the UMF of each of its releases, and the newest comes first. */
	FOR_EACH(directory, directories) {
		const char *umf = path_find(pool, *directory, "libumf.so.[0-9]", NULL);

		if (umf) {
			release.umf_soname = path_name(umf);
			release.umf_version = text_capture(pool, path_real(pool, umf) ?: "",
							   "\\.so\\.([0-9]+\\.[0-9]+)[.0-9]*$");
			break;
		}
	}
	return release;
}
