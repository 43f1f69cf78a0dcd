#include "node/doctor/survey/survey.h"

#include <stdlib.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"

struct names driver_search_places(struct pool *pool, const struct runtime *runtime,
				  const char *soname)
{
	const struct backend_driver *driver = driver_of(runtime->backend);
	const char *root = runtime->linker.root;
	const char *home = driver->home_variable && !root ? getenv(driver->home_variable) : NULL;
	struct names directories = { 0 }, found = { 0 };

	if (home && *home)
		names_add(pool, &directories, path_join(pool, home, "lib"));
	for (const char *const *place = driver->places; *place; place++) {
		struct names matches = sysroot_glob(pool, root, "/", *place);

		for (size_t newest = matches.count; newest--;)
			names_add(pool, &directories, matches.items[newest]);
	}
	FOR_EACH(directory, directories) {
		const char *path = path_join(pool, *directory, soname);

		if (linker_find(pool, &runtime->linker, NULL, path))
			names_add(pool, &found, path);
	}
	return found;
}

struct names driver_search_all(struct pool *pool, const struct runtime *runtime, const char *soname)
{
	const struct library *user = runtime->adapter.path ? &runtime->adapter : &runtime->loader;
	struct names paths = linker_find_all(pool, &runtime->linker, user, soname);
	struct names distinct = { 0 }, seen = { 0 };

	names_extend(pool, &paths, driver_search_places(pool, runtime, soname));
	FOR_EACH(path, paths) {
		const char *real = sysroot_real(pool, runtime->linker.root, *path);

		if (real && !names_has(seen, real)) {
			names_add(pool, &seen, real);
			names_add(pool, &distinct, *path);
		}
	}
	return distinct;
}

/* The driver's soname that the adapter needs. With no adapter, the one that is installed. */
static const char *soname_for(struct pool *pool, const struct runtime *runtime)
{
	const char *const *sonames = driver_of(runtime->backend)->sonames;

	FOR_EACH(needed, runtime->adapter.elf.needed)
		if (text_starts(*needed, runtime->backend->driver_libraries[0]))
			return *needed;
	for (const char *const *soname = sonames; *soname; soname++)
		if (runtime_find(pool, runtime, *soname))
			return *soname;
	for (const char *const *soname = sonames; *soname; soname++)
		if (driver_search_places(pool, runtime, *soname).count)
			return *soname;
	return sonames[0];
}

struct driver_facts driver_search(struct pool *pool, const struct runtime *runtime)
{
	struct driver_facts facts = { .soname = soname_for(pool, runtime) };

	facts.library = runtime_find(pool, runtime, facts.soname);
	if (!facts.library)
		return facts;

	const char *real = sysroot_real(pool, runtime->linker.root, facts.library);

	/* Some drivers end in ".so.1.1", which is not the driver's version. */
	facts.version = text_capture(pool, real ?: "",
				     "\\.so\\.([0-9]{3,4}\\.[0-9.]+|[0-9]+\\.[0-9]+\\.[0-9]+)$");
	return facts;
}
