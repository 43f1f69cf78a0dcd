#include "node/place/judgement.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "lib/oneapi/fit.h"

/* A loader that has the OpenCL adapter linked in names this function. */
#define OPENCL_FUNCTION "\0clGetPlatformIDs"

struct library_file {
	struct bytes image;
	struct loader_interface interface;
};

/* False if there is no such file. One that cannot be read must not look like a misfit. */
static bool read_library(const struct libdir *libdir, const char *inside, struct library_file *file)
{
	const char *system_root = libdir->run->system_root;
	struct error err;

	if (!inside || !sysroot_is_file(system_root, inside))
		return false;

	const char *path = sysroot_outside(libdir->pool, system_root, inside) ?: inside;

	if (!file_map(libdir->pool, path, &file->image, &err)) {
		folder_fail(&libdir->folder, "%s", err.cause);
		return false;
	}
	file->interface = interface_of_loader_image(libdir->pool, path_name(inside), file->image);
	return true;
}

/*
 * In a flat prefix, a loader with no libsycl is what "pip install mkl" leaves, and no runtime. It
 * is served on request, and a package goes on serving it.
 */
static bool lone_loader_counts(const struct libdir *libdir)
{
	const struct placement *run = libdir->run;

	if (libdir->oneapi.layout != ONEAPI_FLAT || run->named_roots)
		return true;
	return run->profile->receipt.placed_by == RECEIPT_BY_HOOK &&
	       folder_has(&libdir->folder, libdir->receipt_name);
}

static struct adapter_interface our_interface(const struct libdir *libdir)
{
	struct placement *run = libdir->run;
	const struct guard_interface *guard = NULL;

	/* A damaged payload must not cost a runtime the working adapter that it has. */
	if (run->profile->guarded && placement_payload_is_intact(run))
		guard = interface_find_guard(libdir->pool, run->payload);
	return (struct adapter_interface){ .guard = guard, .tables = run->profile->tables };
}

/* Intel's loader can have slots of its own, so equal table names prove little without a guard. */
static void judge_unguarded(const struct profile *profile, const struct loader_interface *loader,
			    struct judgement *judgement)
{
	if (text_equal(profile->loader_maker, "intel") && !loader->signature)
		judgement->misfit =
			"its loader is not Intel's build, and this adapter fits only that; "
			"if the loader was copied over, reinstall oneAPI's runtime, "
			"else build with --oneapi-root";
	else if (text_equal(profile->loader_maker, "open-source") && loader->signature)
		judgement->misfit = "its loader is Intel's build, and this adapter was made for an "
				    "open-source one";
	else if (!profile->verified)
		judgement->warning =
			"the adapter has no guard, and its slots were never compared with "
			"this loader's; run 'oneapi-ur doctor'";
}

static void judge_tables(const struct libdir *libdir, const struct loader_interface *loader,
			 struct judgement *judgement)
{
	const struct profile *profile = libdir->run->profile;
	struct adapter_interface adapter = our_interface(libdir);
	struct verdict verdict = fit_judge(libdir->pool, &adapter, loader, NULL);

	if (verdict.answer == FIT_MISFIT && !verdict.in_part)
		judgement->misfit = text_format(
			libdir->pool,
			"its loader has other function tables than this adapter for oneAPI %s",
			profile->receipt.oneapi_version);
	else if (verdict.answer == FIT_MISFIT)
		judgement->warning = "the adapter cannot offer this loader all of its functions; "
				     "run 'oneapi-ur doctor'";
	else if (!profile->guarded)
		judge_unguarded(profile, loader, judgement);
}

static void judge_loader(const struct libdir *libdir, const struct library_file *loader,
			 struct judgement *judgement)
{
	const struct profile *profile = libdir->run->profile;
	const char *ours = profile->receipt.oneapi_version,
		   *signature = loader->interface.signature;
	struct pool *pool = libdir->pool;

	if (judgement_is_other_release(libdir, judgement))
		judgement->misfit = text_format(pool, "its runtime is oneAPI %s, not %s",
						judgement->release, ours);
	else if (signature && !text_equal(signature, ours))
		judgement->misfit = text_format(
			pool, "its libsycl uses the loader of oneAPI %s, not %s", signature, ours);
	else if (loader->interface.unreadable)
		judgement->misfit = text_format(pool, "its %s", loader->interface.unreadable);
	else if (loader->interface.file->machine != profile->arch->elf_machine)
		judgement->misfit = "its runtime is for another processor than this adapter";
	else if (profile->backend == &opencl_backend &&
		 memmem(loader->image.data, loader->image.size, OPENCL_FUNCTION,
			sizeof(OPENCL_FUNCTION)))
		judgement->misfit = "its runtime has the OpenCL adapter linked in, and would never "
				    "open this one";
	else
		judge_tables(libdir, &loader->interface, judgement);
}

struct judgement judgement_of(const struct libdir *libdir)
{
	const struct oneapi *oneapi = &libdir->oneapi;
	struct library_file libsycl = { 0 }, loader;
	struct judgement judgement = { 0 };

	if (!read_library(libdir, oneapi->libsycl, &libsycl) && !lone_loader_counts(libdir))
		return judgement;
	loader = libsycl;
	if (oneapi->loader == oneapi->libsycl ? !loader.interface.tables.count
					      : !read_library(libdir, oneapi->loader, &loader)) {
		if (oneapi->libsycl)
			judgement.misfit = text_format(
				libdir->pool, "its %s is damaged, or " LOADER_NAME " is missing",
				path_name(oneapi->libsycl));
		return judgement;
	}
	judgement.has_runtime = true;
	judgement.release = libsycl.interface.signature ?: loader.interface.signature ?: oneapi->version;
	judge_loader(libdir, &loader, &judgement);
	judgement.fits = !judgement.misfit;
	return judgement;
}

bool judgement_accepts(const struct libdir *libdir, const struct judgement *judgement)
{
	if (judgement->misfit && !folder_has_failed(&libdir->folder))
		placement_warn(libdir->run, "skipped %s: %s", libdir->folder.path,
			       judgement->misfit);
	return judgement->fits;
}

void judgement_report_warning(const struct libdir *libdir, const struct judgement *judgement)
{
	if (judgement->warning)
		placement_warn(libdir->run, "%s: %s", libdir->folder.path, judgement->warning);
}

bool judgement_is_other_release(const struct libdir *libdir, const struct judgement *judgement)
{
	return judgement->release &&
	       !text_equal(judgement->release, libdir->run->profile->receipt.oneapi_version);
}
