#include "urpack/pack/formats/format.h"

#include "lib/base/template.h"

bool format_file_names(struct pool *pool, const struct format *format,
		       const struct package_identity *id, struct names *names, struct error *err)
{
	const struct template_value values[] = {
		{ "NAME", id->name, NULL },
		{ "STEM", id->stem, NULL },
		{ "ONEAPI", id->oneapi_version, NULL },
		{ "VERSION", id->version, NULL },
		{ "RELEASE", id->release, NULL },
		{ "DISTRIBUTION", package_distribution(id->release), NULL },
		{ "RELEASE_WORD", names_join(pool, names_split(pool, id->release, "."), "-"),
		  NULL },
		{ "ARCH", id->arch->name, NULL },
		{ "DEB_ARCH", id->arch->debian, NULL },
		{ 0 },
	};

	*names = (struct names){ 0 };
	for (size_t i = 0; i < COUNT(format->file_names) && format->file_names[i]; i++) {
		const char *name;

		if (!template_fill(pool, format->file_names[i], escape_line, values, &name, err))
			return false;
		names_add(pool, names, name);
	}
	return true;
}
