#include "urpack/pack/depends.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

#define GLIBC "^(lib(c|m|dl|pthread|rt)\\.so\\.|ld-linux|ld64\\.)"
#define LIBSTDCXX "^libstdc\\+\\+\\.so\\."
#define LIBGCC "^libgcc_s\\.so\\."

/* The GCC release that brought each symbol version; Debian numbers libstdc++6 after it. */
static const struct {
	const char *gcc;
	const char *glibcxx;
	const char *cxxabi;
} libstdcxx_releases[] = {
	{ "5.2", "3.4.21", "1.3.9" },	{ "6", "3.4.22", "1.3.10" },
	{ "7", "3.4.23", "1.3.11" },	{ "7.2", "3.4.24", "1.3.11" },
	{ "8", "3.4.25", "1.3.11" },	{ "9", "3.4.26", "1.3.12" },
	{ "9.2", "3.4.27", "1.3.12" },	{ "10.2", "3.4.28", "1.3.12" },
	{ "11", "3.4.29", "1.3.13" },	{ "12", "3.4.30", "1.3.13" },
	{ "13.1", "3.4.31", "1.3.14" }, { "13.2", "3.4.32", "1.3.14" },
	{ "14", "3.4.33", "1.3.15" },	{ "15", "3.4.34", "1.3.15" },
};

/* A symbol version that is newer than the table needs at least the release after its last. */
#define LIBSTDCXX_BEYOND "16"

static bool is_system_library(const char *soname)
{
	return text_matches(soname, GLIBC "|" LIBSTDCXX "|" LIBGCC);
}

struct dependencies depends_of_adapter(const struct artifact *artifact)
{
	return (struct dependencies){ artifact->needed, artifact->version_needs, artifact->floors };
}

struct names depends_for_rpm(struct pool *pool, struct dependencies libraries)
{
	struct names names = { 0 };

	FOR_EACH(soname, libraries.needed)
		if (is_system_library(*soname))
			names_add(pool, &names, text_format(pool, "%s()(64bit)", *soname));
	FOR_EACH(need, libraries.version_needs)
		if (is_system_library(need->library))
			names_add(pool, &names,
				  text_format(pool, "%s(%s)(64bit)", need->library, need->version));
	return names_sorted(pool, names);
}

static bool links(struct dependencies libraries, const char *pattern)
{
	FOR_EACH(soname, libraries.needed)
		if (text_matches(*soname, pattern))
			return true;
	return false;
}

static const char *least_libstdcxx(const struct floors *floors)
{
	for (size_t i = 0; i < COUNT(libstdcxx_releases); i++)
		if (version_suffices(libstdcxx_releases[i].glibcxx, floors->glibcxx) &&
		    version_suffices(libstdcxx_releases[i].cxxabi, floors->cxxabi))
			return libstdcxx_releases[i].gcc;
	return LIBSTDCXX_BEYOND;
}

/* Debian 10 still calls it libgcc1. From GCC 7 on, its symbol versions read GCC_7.0.0. */
static const char *libgcc_relation(struct pool *pool, struct dependencies libraries)
{
	long least = 3;

	FOR_EACH(need, libraries.version_needs) {
		long major = text_starts(need->version, "GCC_")
				     ? strtol(need->version + strlen("GCC_"), NULL, 10)
				     : 0;

		if (major > least)
			least = major;
	}
	return text_format(pool, "libgcc-s1 (>= %ld) | libgcc1 (>= 1:%ld)", least, least);
}

struct names depends_for_deb(struct pool *pool, struct dependencies libraries)
{
	const char *glibc = libraries.floors.glibc;
	struct names names = { 0 };

	if (links(libraries, GLIBC))
		names_add(pool, &names,
			  glibc ? text_format(pool, "libc6 (>= %s)", glibc) : "libc6");
	if (links(libraries, LIBGCC))
		names_add(pool, &names, libgcc_relation(pool, libraries));
	if (links(libraries, LIBSTDCXX))
		names_add(pool, &names,
			  text_format(pool, "libstdc++6 (>= %s)",
				      least_libstdcxx(&libraries.floors)));
	return names;
}
