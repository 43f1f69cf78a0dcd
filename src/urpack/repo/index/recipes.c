/*
 * easybuild/ and spack/: recipes that install a served .tar.gz into a prefix of its own, for
 * centres that get oneAPI from those tools. Neither writes into the compiler's prefix.
 */
#include <ctype.h>
#include <string.h>

#include "lib/base/path.h"
#include "urpack/repo/index/indexes.h"

/* One string literal. Python reads these escapes as Lua does. */
static bool escape_python(struct buffer *out, const char *value)
{
	return escape_lua(out, value) && text_is_line(value);
}

/* EasyBuild would take %(name)s in an address for one of its templates. */
static bool escape_easybuild(struct buffer *out, const char *value)
{
	struct buffer plain = { .pool = out->pool };

	for (const char *at = value; *at; at++)
		buffer_format(&plain, text_starts(at, "%(") ? "%c25" : "%c", *at);
	return escape_python(out, buffer_text(&plain));
}

/* Spack's spelling of a name as a Python module: oneapi_ur_cuda. */
static const char *python_module(struct pool *pool, const char *name)
{
	char *module = text_format(pool, "%s%s", isdigit((unsigned char)*name) ? "_" : "", name);

	for (char *dash; (dash = strchr(module, '-'));)
		*dash = '_';
	return module;
}

/* And as a class: OneapiUrCuda. */
static const char *python_class(struct pool *pool, const char *name)
{
	struct names words = names_split(pool, name, "-");
	struct buffer class = { .pool = pool };

	if (isdigit((unsigned char)*name))
		buffer_format(&class, "_");
	FOR_EACH(word, words)
		buffer_format(&class, "%c%s", toupper((unsigned char)**word), *word + 1);
	return buffer_text(&class);
}

bool recipes_cover(const struct entry *entry)
{
	return entry->kind == ENTRY_TAR && text_equal(entry->machine, "x86_64") && entry->backend;
}

struct recipe_names recipes_name(const struct indexes *indexes, const struct entry *tar)
{
	struct pool *pool = indexes->pool;
	const char *site = indexes->listing->name;
	const char *number = json_get_text(tar->release, "release");
	struct recipe_names names = { .package = text_format(pool, "%s-%s", site, tar->backend) };

	/* A tar of urpack's first version has no release record. */
	if (!number || !text_matches(number, PACKAGE_RELEASE_PATTERN))
		number = "0";
	names.version = text_format(pool, "%s-%s", tar->oneapi, number);
	names.easyconfig = text_format(pool, "easybuild/%s-%s.eb", names.package, names.version);
	names.spack_repository = path_join(pool, "spack/spack_repo", python_module(pool, site));
	names.spack_package = text_format(pool, "%s/packages/%s/package.py", names.spack_repository,
					  python_module(pool, names.package));
	return names;
}

/* A tar's name holds no release number, so two may have one version. The later one counts. */
static struct entries covered_tars(const struct indexes *indexes)
{
	struct entries tars = { 0 };
	struct names seen = { 0 };

	for (size_t i = indexes->served.count; i-- > 0;) {
		const struct entry *entry = &indexes->served.items[i];

		if (!recipes_cover(entry) ||
		    names_has(seen, recipes_name(indexes, entry).easyconfig))
			continue;
		names_add(indexes->pool, &seen, recipes_name(indexes, entry).easyconfig);
		LIST_ADD(indexes->pool, tars, *entry);
	}
	return tars;
}

static const char *summary_of(struct pool *pool, const struct backend *backend)
{
	return text_format(pool, "The %s adapter, with which SYCL in Intel oneAPI runs on %s",
			   backend->title, backend->devices);
}

static bool add_easyconfig(struct indexes *indexes, const struct backend *backend,
			   const struct entry *tar, struct error *err)
{
	struct pool *pool = indexes->pool;
	struct recipe_names names = recipes_name(indexes, tar);
	const char *address = path_join(pool, indexes->base_url, indexes_link(pool, tar));
	const struct template_value values[] = {
		{ "MARK", indexes_mark(pool, names.easyconfig), escape_line },
		{ "NAME", names.package, NULL },
		{ "VERSION", names.version, NULL },
		{ "URL", text_format(pool, "%s/", indexes->base_url), NULL },
		{ "SUMMARY", summary_of(pool, backend), NULL },
		{ "DIRECTORY", path_parent(pool, address), NULL },
		{ "FILE", path_name(address), NULL },
		{ "CACHED_FILE", text_format(pool, "%.12s-%s", tar->sha256, path_name(tar->path)),
		  NULL },
		{ "SHA256", tar->sha256, NULL },
		{ "COMPILERS", text_format(pool, "%s.0", tar->oneapi), NULL },
		{ "ADAPTER", path_join(pool, "lib", backend_soname(pool, backend)), NULL },
		{ 0 },
	};

	return indexes_add_filled(indexes, names.easyconfig, "easyconfig.eb", escape_easybuild,
				  values, err);
}

static bool add_spack_version(const struct indexes *indexes, const struct entry *tar,
			      bool is_preferred, struct buffer *versions, struct error *err)
{
	struct pool *pool = indexes->pool;
	const char *version = recipes_name(indexes, tar).version, *text;
	const struct template_value values[] = {
		{ "VERSION", version, NULL },
		{ "ARCHIVE", path_join(pool, indexes->base_url, indexes_link(pool, tar)), NULL },
		{ "SHA256", tar->sha256, NULL },
		{ "PREFERRED", is_preferred ? "True" : "False", escape_nothing },
		{ "COMPILERS", text_format(pool, "intel-oneapi-compilers@%s", tar->oneapi), NULL },
		{ "WHEN", text_format(pool, "@=%s", version), NULL },
		{ 0 },
	};

	return indexes_fill(pool, "spack-version.py.in", escape_python, values, &text, err) &&
	       escape_nothing(versions, text);
}

/* `tars` are those of one backend. Of each oneAPI release, Spack prefers what the page offers. */
static bool add_spack_package(struct indexes *indexes, const struct backend *backend,
			      struct entries tars, struct error *err)
{
	struct pool *pool = indexes->pool;
	struct recipe_names names = recipes_name(indexes, tars.items);
	struct entries newest = entries_newest_adapters(pool, indexes->served);
	struct buffer versions = { .pool = pool };
	struct names preferred = { 0 };

	FOR_EACH(entry, newest)
		names_add(pool, &preferred, entry->path);
	FOR_EACH(tar, tars)
		if (!add_spack_version(indexes, tar, names_has(preferred, tar->path), &versions,
				       err))
			return false;

	const struct template_value values[] = {
		{ "MARK", indexes_mark(pool, names.spack_package), escape_line },
		{ "CLASS", python_class(pool, names.package), escape_line },
		{ "SUMMARY", summary_of(pool, backend), NULL },
		{ "URL", text_format(pool, "%s/", indexes->base_url), NULL },
		{ "VERSIONS",
		  text_format(pool, "    %s\n", text_trim(pool, buffer_text(&versions))),
		  escape_nothing },
		{ 0 },
	};

	return indexes_add_filled(indexes, names.spack_package, "package.py.in", escape_python,
				  values, err);
}

static void add_spack_repository(struct indexes *indexes, const char *directory)
{
	struct pool *pool = indexes->pool;
	const char *path = path_join(pool, directory, "repo.yaml");

	indexes_add(indexes, path,
		    text_bytes(text_format(pool, "# %s\nrepo:\n  namespace: \"%s\"\n  api: v2.0\n",
					   indexes_mark(pool, path), path_name(directory))));
}

bool recipes_add(struct indexes *indexes, struct error *err)
{
	struct entries tars = covered_tars(indexes);

	FOR_EACH(backend, backends) {
		struct entries own = { 0 };

		FOR_EACH(tar, tars) {
			if (!text_equal(tar->backend, (*backend)->name))
				continue;
			LIST_ADD(indexes->pool, own, *tar);
			if (!add_easyconfig(indexes, *backend, tar, err))
				return false;
		}
		if (own.count && !add_spack_package(indexes, *backend, own, err))
			return false;
	}
	if (tars.count)
		add_spack_repository(indexes, recipes_name(indexes, tars.items).spack_repository);
	return true;
}
