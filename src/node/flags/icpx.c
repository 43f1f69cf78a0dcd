#include "node/flags/icpx.h"

#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/launcher/settings.h"

static const char *find_file(struct pool *pool, const char *system_root, const char *top,
			     const char *pattern)
{
	struct names found = sysroot_glob(pool, system_root, top, pattern);

	FOR_EACH(path, found)
		if (sysroot_is_file(system_root, *path))
			return *path;
	return NULL;
}

const char *icpx_of(struct pool *pool, const char *system_root, const struct oneapi *oneapi)
{
	const char *icpx = find_file(pool, system_root, oneapi->prefix, "bin/icpx");

	/* An open-source DPC++ has no release number, and keeps clang's name. */
	if (!icpx && !oneapi->version)
		return find_file(pool, system_root, oneapi->prefix, "bin/clang++");
	return icpx;
}

const char *icpx_prefix(struct pool *pool, const char *system_root, const char *icpx)
{
	const char *real = sysroot_real(pool, system_root, icpx);

	return path_parent(pool, path_parent(pool, real ? real : icpx));
}

const char *icpx_on_path(struct pool *pool)
{
	const char *icpx = path_program(pool, "icpx");

	if (!icpx)
		return NULL;

	const char *link = path_join(pool, icpx_prefix(pool, NULL, icpx), COMPILER_LINK);

	return path_link_target(pool, link) ?: icpx;
}

/* From 2026.2 they are in lib/dpcpp-YEAR/sycl. */
static bool has_device_libraries(struct pool *pool, const char *system_root, const char *prefix)
{
	return find_file(pool, system_root, prefix, "lib/libsycl*.bc") ||
	       find_file(pool, system_root, prefix, "lib/dpcpp-*/sycl/libsycl*.bc");
}

static bool has_libspirv(struct pool *pool, const char *system_root, const char *prefix,
			 const struct backend *backend)
{
	/* Where the compilers keep it, as the parts before and after the backend's word. */
	static const char *const places[][2] = {
		{ "lib/clc/*libspirv-", "*" },
		{ "lib/dpcpp-*/*/*libspirv-", "*" },
		{ "lib/dpcpp-*/clang/*/lib/", "*/*libspirv*" },
		{ "share/clc/*libspirv-", "*" },
		{ "lib/clang/*/lib/*/*libspirv-", "*" },
		{ "lib/clang/*/lib/", "*/*libspirv*" },
	};

	for (size_t i = 0; i < COUNT(places); i++)
		if (find_file(pool, system_root, prefix,
			      text_format(pool, "%s%s%s", places[i][0],
					  compiler_of(backend)->libspirv, places[i][1])))
			return true;
	return false;
}

bool icpx_check(const char *system_root, const char *icpx, const struct backend *backend,
		struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *prefix = icpx_prefix(&pool, system_root, icpx);
	const char *last = compiler_of(backend)->last_release;

	/* A wrapper script stands far from the compiler's files, and tells nothing. */
	if (!compiler_of(backend)->libspirv || !has_device_libraries(&pool, system_root, prefix) ||
	    has_libspirv(&pool, system_root, prefix, backend))
		return true;
	/* A compiler that has the other vendor's library is whole, and was built without this. */
	if (last && has_libspirv(&pool, system_root, prefix, default_backend))
		return fail(err,
			    text_format(&pool,
					"use the compiler of oneAPI %s, the last that has them, or "
					"an open-source DPC++ that was configured with --%s",
					last, backend->name),
			    "%s was built without support for %s, so it has no libspirv for them",
			    icpx, backend->devices);
	return fail(
		err,
		text_format(&pool,
			    "reinstall the oneAPI compiler; configure an open-source one with --%s",
			    backend->name),
		"%s has no libspirv for %s in %s/lib/clc", icpx, backend->devices, prefix);
}

bool icpx_check_arch(const char *icpx, const struct backend *backend, const char *arch,
		     struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct process process = { .time_limit = 60 };
	struct process_result result;

	names_add_all(&pool, &process.argv, icpx, "-###", "-fsycl",
		      text_format(&pool, "-fsycl-targets=%s", compiler_of(backend)->triple),
		      "-Xsycl-target-backend", text_format(&pool, "--offload-arch=%s", arch), "-c",
		      "-x", "c++", "/dev/null", NULL);
	if (!process_run(&pool, &process, &result, err))
		return false;
	return !text_matches(result.errors, "unsupported [A-Z]+ gpu architecture") ||
	       fail(err, "leave it out of --arch, or use a later oneAPI",
		    "%s cannot compile for %s", icpx, arch);
}
