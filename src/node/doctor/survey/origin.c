#include "node/doctor/survey/survey.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/sha256.h"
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

static const char *version_in(struct pool *pool, const char *system_root, const char *directory)
{
	const char *text = sysroot_text(pool, system_root, path_join(pool, directory, RECORD_FILE));
	const json_t *record = json_keep(pool, json_loads(text ?: "", 0, NULL));
	const char *version = json_get_text(record, "version");
	const char *build_number = json_get_text(record, "release");

	return version && build_number ? plain(text_format(pool, "%s-%s", version, build_number))
				       : NULL;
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
	*package = (struct adapter_package){ .version = version_in(pool, system_root, directory),
					     .release = plain(record.oneapi_version),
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
				.version = receipt.version,
				.release = receipt.oneapi_version,
				.altered = !text_equal(receipt.sha256, sha256) };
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

const char *origin_wheel(struct pool *pool, const struct survey *survey, const char *prefix)
{
	char *name = text_copy(pool, origin_wheel_name(pool, survey));

	for (char *at = name; (at = strpbrk(at, "-.+"));)
		*at = '_';
	return oneapi_wheel(pool, survey->request.system_root, &(struct oneapi){ .prefix = prefix },
			    name);
}

static struct origin from_package(enum origin_kind kind, const struct adapter_package *package,
				  const char *sha256)
{
	return (struct origin){ .kind = kind,
				.package = package->name,
				.version = package->version,
				.release = package->release,
				.minimum_driver = package->minimum_driver,
				.altered = !text_equal(package->sha256, sha256) };
}

struct origin origin_of(struct pool *pool, const struct survey *survey, const char *adapter,
			struct bytes content)
{
	const struct backend *backend = survey->backend;
	const char *root = survey->request.system_root, *sha256 = sha256_hex(pool, content);
	const char *real = sysroot_real(pool, root, adapter) ?: adapter;
	const char *directory = path_parent(pool, real), *prefix = path_parent(pool, directory);
	const char *wheel = origin_wheel(pool, survey, prefix);
	struct adapter_package record;

	/* pip writes no receipt. A wheel's adapter is a regular file that is named as its soname.
	 */
	if (wheel && text_equal(path_name(real), backend_soname(pool, backend)) &&
	    read_package(pool, root, backend, wheel, &record)) {
		record.name = origin_wheel_name(pool, survey);
		return from_package(ORIGIN_WHEEL, &record, sha256);
	}
	if (read_package(pool, root, backend, prefix, &record) && text_equal(record.sha256, sha256))
		return from_package(ORIGIN_PREFIX, &record, sha256);

	const char *receipt = path_join(pool, directory, receipt_file_name(pool, backend));
	struct origin origin =
		from_receipt(pool, sysroot_text(pool, root, receipt), path_name(real), sha256);

	FOR_EACH(package, survey->packages)
		if (text_equal(package->sha256, sha256)) {
			origin.version = origin.version ?: package->version;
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

	if (origin->package)
		words = text_format(pool, "%s %s", words, origin->package);
	return origin->version ? text_format(pool, "%s (version %s)", words, origin->version)
			       : words;
}
