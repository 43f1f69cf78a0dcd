#include "node/place/companions.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/elf.h"
#include "lib/host/sysroot.h"

static bool is_in(const struct placement *run, const char *directory, const char *soname)
{
	return sysroot_is_file(run->system_root, path_join(run->pool, directory, soname));
}

const char *companions_directory(const struct placement *run, const struct oneapi *oneapi,
				 const char *soname)
{
	const char *umf_version = run->profile->umf_version;
	struct pool *pool = run->pool;
	struct names directories = { 0 };

	names_add(pool, &directories, oneapi->library_directory);
	/* The release's own UMF comes before a newer one. */
	if (umf_version)
		names_add(pool, &directories,
			  path_join(pool, oneapi->root,
				    layout_component_libdir(pool, COMPONENT_UMF, umf_version)));
	names_extend(pool, &directories, oneapi_library_path(pool, run->system_root, oneapi));
	FOR_EACH(directory, directories)
		if (is_in(run, *directory, soname))
			return *directory;
	return NULL;
}

/* Whether the dynamic linker finds a library with no help from oneAPI. ldconfig is not run. */
static bool is_on_machine(const struct libdir *libdir, const char *soname)
{
	const char *system_root = libdir->run->system_root;
	struct pool *pool = libdir->pool;
	const char *cache_path = sysroot_outside(pool, system_root, "/etc/ld.so.cache");
	const char *ending = path_join(pool, "/", soname);
	struct error unreadable;
	struct bytes cache;

	if (!system_root && oneapi_on_library_path(pool, soname))
		return true;
	if (cache_path && file_map(pool, cache_path, &cache, &unreadable) &&
	    memmem(cache.data, cache.size, ending, strlen(ending) + 1))
		return true;
	return sysroot_glob(pool, system_root, "/usr", path_join(pool, "lib*", soname)).count ||
	       sysroot_glob(pool, system_root, "/usr/lib", path_join(pool, "*-linux-gnu", soname))
		       .count;
}

static struct elf_facts adapter_facts(const struct libdir *libdir)
{
	struct elf_facts facts;
	struct error damage;

	if (elf_inspect(libdir->pool, libdir->soname, libdir->run->payload, &facts, &damage))
		return facts;
	return (struct elf_facts){ 0 };
}

/* UMF, and hwloc if the adapter or the runtime's UMF is linked with it. */
static struct names needed_libraries(const struct libdir *libdir)
{
	const struct placement *run = libdir->run;
	const char *umf = run->profile->umf_soname;
	struct pool *pool = libdir->pool;
	struct names needed = { 0 };
	struct elf_facts facts;
	struct error damage;

	if (!umf)
		return needed;

	const char *directory = companions_directory(run, &libdir->oneapi, umf);
	const char *path =
		directory ? sysroot_outside(pool, run->system_root, path_join(pool, directory, umf))
			  : NULL;

	names_add(pool, &needed, umf);
	if (names_has(adapter_facts(libdir).needed, HWLOC_SONAME) ||
	    (path && elf_read(pool, path, &facts, &damage) &&
	     names_has(facts.needed, HWLOC_SONAME)))
		names_add(pool, &needed, HWLOC_SONAME);
	return needed;
}

bool companions_check(const struct libdir *libdir)
{
	const struct placement *run = libdir->run;
	struct names needed = needed_libraries(libdir);

	FOR_EACH(soname, needed)
		if (!companions_directory(run, &libdir->oneapi, *soname) &&
		    !is_on_machine(libdir, *soname))
			return placement_fail(
				run,
				"the adapter cannot load with the runtime in %s: %s is missing; "
				"install the component %s of oneAPI %s there",
				libdir->folder.path, *soname,
				text_equal(*soname, HWLOC_SONAME) ? "TCM" : "UMF",
				run->profile->receipt.oneapi_version);
	return true;
}

static bool is_on_adapters_path(const struct libdir *libdir, const char *soname)
{
	const char *origin = libdir->oneapi.library_directory;
	struct elf_facts facts = adapter_facts(libdir);
	struct names entries = facts.runpath.count ? facts.runpath : facts.rpath;

	FOR_EACH(entry, entries)
		if (text_starts(*entry, "$ORIGIN/") &&
		    is_in(libdir->run, path_join(libdir->pool, origin, strchr(*entry, '/')),
			  soname))
			return true;
	return is_in(libdir->run, origin, soname);
}

/* setvars.sh puts the directory on the path, but a site's module may not. */
void companions_warn_if_off_the_path(const struct libdir *libdir)
{
	struct names needed = needed_libraries(libdir);

	FOR_EACH(soname, needed) {
		const char *directory = companions_directory(libdir->run, &libdir->oneapi, *soname);

		if (directory && !is_on_adapters_path(libdir, *soname) &&
		    !is_on_machine(libdir, *soname))
			placement_warn(
				libdir->run,
				"the adapter finds %s only with %s on LD_LIBRARY_PATH; if your "
				"oneAPI "
				"module leaves that out, add it there, or install with --prefix",
				*soname, directory);
	}
}
