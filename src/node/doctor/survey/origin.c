#include "node/doctor/survey/survey.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "lib/model/provenance.h"
#include "lib/model/receipt.h"

static const struct {
	const char *name;
	const char *words;
} kinds[] = {
	[ORIGIN_FOREIGN] = { "foreign", "not from a urpack package" },
	[ORIGIN_HOOK] = { "hook", "placed by the package" },
	[ORIGIN_INSTALLER] = { "installer", "placed by the installer of" },
	[ORIGIN_OWNED] = { "owned", "owned by the package" },
	[ORIGIN_WHEEL] = { "wheel", "installed from the wheel" },
	[ORIGIN_PREFIX] = { "prefix", "in a prefix of its own" },
};

/* Records may come from anyone, and their words go into commands that root is told to run. */
static const char *plain(const char *text)
{
	return text && text_matches(text, "^" RECEIPT_WORD "$") ? text : NULL;
}

/* False unless `directory` has the record of an adapter of this backend. */
static bool read_package(struct pool *pool, const char *system_root, const struct backend *backend,
			 const char *directory, struct adapter_package *package)
{
	const char *text =
		sysroot_text(pool, system_root, path_join(pool, directory, PROVENANCE_FILE));
	struct provenance record;
	struct error too_new;

	if (!provenance_read(pool, text, &record, &too_new) ||
	    !text_equal(record.backend, backend->name))
		return false;
	*package = (struct adapter_package){ .release = plain(record.oneapi_version),
					     .sha256 = record.sha256,
					     .minimum_driver = plain(record.floors.driver) };
	return package->release && package->sha256;
}

struct adapter_packages origin_packages(struct pool *pool, const char *system_root,
					const struct backend *backend)
{
	struct names directories = sysroot_glob(pool, system_root, "/usr/lib",
						text_format(pool, "*-%s-*", backend->name));
	struct adapter_packages packages = { 0 };

	FOR_EACH(directory, directories) {
		const char *name = plain(path_name(*directory));
		struct adapter_package package;

		if (!name || !read_package(pool, system_root, backend, *directory, &package))
			continue;

		const char *command = path_join(pool, "/usr/sbin", name);

		package.name = name;
		package.command = sysroot_is_file(system_root, command) ? command : NULL;
		LIST_ADD(pool, packages, package);
	}
	return packages;
}

static struct origin from_receipt(struct pool *pool, const char *text, const char *file,
				  const char *sha256)
{
	static const enum origin_kind by_placer[] = {
		[RECEIPT_BY_HOOK] = ORIGIN_HOOK,
		[RECEIPT_BY_INSTALLER] = ORIGIN_INSTALLER,
		[RECEIPT_BY_OWNING_PACKAGE] = ORIGIN_OWNED,
	};
	struct receipt receipt;

	if (!receipt_read(pool, text, &receipt) || !receipt.package ||
	    !text_equal(receipt.file_name, file))
		return (struct origin){ 0 };
	return (struct origin){ .kind = by_placer[receipt.placed_by],
				.package = receipt.package,
				.release = receipt.oneapi_version,
				.altered = !text_equal(receipt.sha256, sha256) };
}

/* By coreutils, as the hooks do it. NULL for a file that cannot be read. */
static const char *sha256_of(struct pool *pool, const char *path)
{
	const char *line = process_output(pool, "sha256sum", path, NULL);

	return line ? text_capture(pool, line, "([0-9a-f]{64})") : NULL;
}

const char *origin_release_in(struct pool *pool, const struct backend *backend, const char *prefix)
{
	struct adapter_package package;

	return read_package(pool, NULL, backend, prefix, &package) ? package.release : NULL;
}

const char *origin_wheel_name(struct pool *pool, const struct survey *survey)
{
	return text_format(pool, "%s-%s", survey->request.manifest->package.name,
			   survey->backend->name);
}

const char *origin_wheel(struct pool *pool, const struct survey *survey,
			 const struct oneapi *oneapi)
{
	char *name = text_copy(pool, origin_wheel_name(pool, survey));

	for (char *at = name; (at = strpbrk(at, "-.+"));)
		*at = '_';
	return oneapi_wheel(pool, survey->request.system_root, oneapi, name);
}

/* pip writes no receipt. A wheel's adapter is a regular file with the soname for its name. */
static bool from_wheel(struct pool *pool, const struct survey *survey, const struct oneapi *oneapi,
		       const char *real, const char *sha256, struct origin *origin)
{
	const char *root = survey->request.system_root, *wheel = origin_wheel(pool, survey, oneapi);
	const char *libdir = sysroot_real(pool, root, oneapi->library_directory) ?: "";
	struct adapter_package record;

	if (!wheel || !read_package(pool, root, survey->backend, wheel, &record) ||
	    !text_equal(real, path_join(pool, libdir, backend_soname(pool, survey->backend))))
		return false;
	*origin = (struct origin){ .kind = ORIGIN_WHEEL,
				   .package = origin_wheel_name(pool, survey),
				   .release = record.release,
				   .minimum_driver = record.minimum_driver,
				   .altered = !text_equal(record.sha256, sha256) };
	return true;
}

struct origin origin_of(struct pool *pool, const struct survey *survey, const struct oneapi *oneapi,
			const char *adapter)
{
	const struct backend *backend = survey->backend;
	const char *system_root = survey->request.system_root;
	const char *real = sysroot_real(pool, system_root, adapter);
	const char *sha256 =
		real ? sha256_of(pool, sysroot_outside(pool, system_root, real)) : NULL;
	struct origin origin = { 0 };
	struct adapter_package own;

	if (!sha256 || from_wheel(pool, survey, oneapi, real, sha256, &origin))
		return origin;

	const char *directory = path_parent(pool, real);

	if (read_package(pool, system_root, backend, path_parent(pool, directory), &own) &&
	    text_equal(own.sha256, sha256))
		return (struct origin){ .kind = ORIGIN_PREFIX,
					.release = own.release,
					.minimum_driver = own.minimum_driver };

	const char *receipt = path_join(pool, directory, receipt_file_name(pool, backend));

	origin = from_receipt(pool, sysroot_text(pool, system_root, receipt), path_name(real),
			      sha256);
	FOR_EACH(package, survey->packages)
		if (text_equal(package->sha256, sha256)) {
			origin.release = package->release;
			origin.minimum_driver = package->minimum_driver;
			origin.is_packages_copy = true;
		}
	return origin;
}

const char *origin_name(const struct origin *origin)
{
	return kinds[origin->kind].name;
}

const char *origin_words(struct pool *pool, const struct origin *origin)
{
	const char *words = kinds[origin->kind].words;

	return origin->package ? text_format(pool, "%s %s", words, origin->package) : words;
}
