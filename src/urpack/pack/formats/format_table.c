#include "urpack/pack/formats/format_table.h"

#include "lib/base/template.h"
#include "lib/base/text.h"
#include "urpack/pack/formats/tar.h"
#include "urpack/pack/formats/writers.h"

#define RPM_END "@VERSION@-@RELEASE@.@ARCH@.rpm"
#define DEB_END "@VERSION@-@RELEASE@_@DEB_ARCH@.deb"
#define TREE_NAME "@STEM@-linux-@ARCH@-@ONEAPI@@DISTRIBUTION@"

/* The only list of formats. The names are those that rpmbuild and dpkg would give. */
static const struct format table[] = {
	{ "rpm", PACKAGE_ADAPTER, 0644, rpm_write, { "@NAME@-" RPM_END }, NULL },
	{ "rpm", PACKAGE_DEBUG, 0644, rpm_write_debug, { "@NAME@-debuginfo-" RPM_END }, NULL },
	{ "rpm", PACKAGE_NODE, 0644, rpm_write_node, { "@NAME@-" RPM_END }, NULL },
	{ "deb", PACKAGE_ADAPTER, 0644, deb_write, { "@NAME@_" DEB_END }, NULL },
	{ "deb", PACKAGE_DEBUG, 0644, deb_write_debug, { "@NAME@-dbgsym_" DEB_END }, NULL },
	{ "deb", PACKAGE_NODE, 0644, deb_write_node, { "@NAME@_" DEB_END }, NULL },
	{ "srpm",
	  PACKAGE_SOURCE,
	  0644,
	  srpm_write,
	  { "@NAME@-@VERSION@-@RELEASE@.src.rpm" },
	  NULL },
	{ "dsc", PACKAGE_SOURCE, 0644, dsc_write, { DSC_FIRST_NAMES }, dsc_is_first },
	{ "dsc", PACKAGE_SOURCE, 0644, dsc_write, { DSC_LATER_NAMES }, dsc_is_later },
	{ "sh", PACKAGE_ADAPTER, 0755, sh_write, { TREE_NAME ".sh" }, NULL },
	{ "tar", PACKAGE_ADAPTER, 0644, tar_write, { TREE_NAME ".tar.gz" }, NULL },
	{ "whl", PACKAGE_ADAPTER, 0644, whl_write, { "@WHEEL@.whl" }, NULL },
};

bool format_file_names(struct pool *pool, const struct format *format,
		       const struct package *package, struct names *names, struct error *err)
{
	const struct package_identity *id = &package->id;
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
		{ "WHEEL", whl_name(pool, package), NULL },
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

bool format_select(struct pool *pool, const char *list, struct formats *formats, struct error *err)
{
	struct names asked = names_split(pool, text_lower(pool, list), ", "), known = { 0 };

	*formats = (struct formats){ 0 };
	for (size_t i = 0; i < COUNT(table); i++) {
		names_add_once(pool, &known, table[i].name);
		if (names_has(asked, table[i].name))
			LIST_ADD(pool, *formats, table[i]);
	}
	FOR_EACH(name, asked)
		if (!names_has(known, *name))
			return fail_usage(err, names_advice(pool, known, *name),
					  "unknown format '%s'", *name);
	return formats->count ||
	       fail_usage(err, names_advice(pool, known, list), "--format names no format");
}
