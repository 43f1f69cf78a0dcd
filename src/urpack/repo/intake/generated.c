#include "urpack/repo/intake/generated.h"

#include <stdlib.h>
#include <time.h>

#include <rpm/rpmds.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/url.h"
#include "urpack/archive/deb822.h"
#include "urpack/archive/deb_file.h"
#include "urpack/archive/rpm_file.h"
#include "urpack/repo/intake/reader.h"
#include "urpack/repo/sign/rpm_signature.h"

struct dated_version {
	time_t time;
	const char *date;
	const char *build_number;
	const char *full;
};

/*
 * The date, so that clients also upgrade from a site that was started anew; and above all that the
 * site has had in any channel, whatever the clock says.
 */
static struct dated_version choose_version(struct pool *pool, const struct listing *listing,
					   const struct generated_package *package)
{
	struct dated_version version = { .time = time(NULL) };
	struct tm parts;
	char today[16];

	strftime(today, sizeof(today), "%Y%m%d", gmtime_r(&version.time, &parts));

	unsigned long date = strtoul(today, NULL, 10), number = 1;

	FOR_EACH(entry, listing->entries) {
		if (!entry_is_generated(entry) || entry->kind != package->kind ||
		    !text_equal(entry->name, package->name) ||
		    !text_equal(entry->arch, package->arch))
			continue;

		char *rest;
		unsigned long its_date = strtoul(entry->version, &rest, 10);

		if (*rest == '-' && its_date >= date) {
			date = its_date;
			number = strtoul(rest + 1, NULL, 10) + 1;
		}
	}
	version.date = text_format(pool, "%lu", date);
	version.build_number = package->distribution
				       ? text_format(pool, "%lu.%s", number, package->distribution)
				       : text_format(pool, "%lu", number);
	version.full = text_format(pool, "%s-%s", version.date, version.build_number);
	return version;
}

static const char *homepage_of(const struct package_maker *maker)
{
	return maker->settings->url ? url_public(maker->pool, maker->settings->url) : NULL;
}

static void put_script(struct rpm_file *file, rpmTagVal tag, rpmTagVal program_tag, uint32_t when,
		       const char *script)
{
	if (!script)
		return;
	rpm_put_text(file, tag, script);
	rpm_put_text(file, program_tag, "/bin/sh");
	LIST_ADD(file->pool, file->requirements, { "/bin/sh", RPMSENSE_INTERP | when, "" });
	LIST_ADD(file->pool, file->requirements, { "coreutils", when, "" });
	LIST_ADD(file->pool, file->requirements, { "grep", when, "" });
}

static bool write_rpm(const struct package_maker *maker, const struct generated_package *package,
		      struct dated_version version, struct bytes *content, struct error *err)
{
	struct pool *pool = maker->pool;
	struct rpm_file file = rpm_file_begin(pool);

	file.name = package->name;
	file.version = version.date;
	file.release = version.build_number;
	file.arch = package->arch;
	file.summary = package->summary;
	file.description = package->description;
	file.vendor = maker->settings->vendor;
	file.packager = maker->settings->maintainer;
	file.licence = "Apache-2.0";
	file.url = homepage_of(maker);
	file.time = version.time;
	file.compression = COMPRESSION_GZIP;
	file.members = package->files;
	FOR_EACH(name, package->required)
		LIST_ADD(pool, file.requirements, { *name, RPMSENSE_ANY, "" });
	FOR_EACH(name, package->recommended) {
		rpm_add_text(&file, RPMTAG_RECOMMENDNAME, *name);
		rpm_add_number(&file, RPMTAG_RECOMMENDFLAGS, RPMSENSE_ANY);
		rpm_add_text(&file, RPMTAG_RECOMMENDVERSION, "");
	}
	put_script(&file, RPMTAG_POSTIN, RPMTAG_POSTINPROG, RPMSENSE_SCRIPT_POST,
		   package->after_install);
	put_script(&file, RPMTAG_POSTUN, RPMTAG_POSTUNPROG, RPMSENSE_SCRIPT_POSTUN,
		   package->after_removal);
	put_script(&file, RPMTAG_POSTTRANS, RPMTAG_POSTTRANSPROG, RPMSENSE_POSTTRANS,
		   package->after_transaction);
	/* Without this tag, a package is taken for a source package. */
	rpm_put_text(&file, RPMTAG_SOURCERPM,
		     text_format(pool, "%s-%s.src.rpm", file.name, version.full));
	rpm_add_number(&file, RPMTAG_CHANGELOGTIME, (uint32_t)file.time);
	rpm_add_text(&file, RPMTAG_CHANGELOGNAME,
		     text_format(pool, "%s - %s", file.packager, version.full));
	rpm_add_text(&file, RPMTAG_CHANGELOGTEXT, text_format(pool, "- %s", package->change));
	return rpm_file_finish(&file, content, err);
}

static bool write_deb(const struct package_maker *maker, const struct generated_package *package,
		      struct dated_version version, struct bytes *content, struct error *err)
{
	struct pool *pool = maker->pool;
	struct buffer fields = { .pool = pool };
	struct members control = { 0 };
	struct names recommended = { 0 };

	/* apt upgrade keeps a package back if a new recommendation of it cannot be met. */
	FOR_EACH(name, package->recommended)
		names_add(pool, &recommended,
			  text_format(pool, "%s | %s", *name, package->required.items[0]));
	deb822_add_field(&fields, "Package", package->name);
	deb822_add_field(&fields, "Version", version.full);
	deb822_add_field(&fields, "Architecture", package->arch);
	deb822_add_field(&fields, "Maintainer", maker->settings->maintainer);
	deb822_add_field(&fields, "Depends", names_join(pool, package->required, ", "));
	deb822_add_field(&fields, "Recommends", names_join(pool, recommended, ", "));
	deb822_add_field(&fields, "Section", package->files.count ? "admin" : "metapackages");
	deb822_add_field(&fields, "Priority", "optional");
	deb822_add_field(&fields, "Homepage", homepage_of(maker));
	deb822_add_field(&fields, "Description",
			 deb822_description(pool, package->summary, package->description));
	members_add_file(pool, &control, "control", 0644, buffer_bytes(&fields));
	if (package->after_install)
		members_add_file(pool, &control, "postinst", 0755,
				 text_bytes(package->after_install));
	if (package->after_removal)
		members_add_file(pool, &control, "postrm", 0755,
				 text_bytes(package->after_removal));
	return deb_file_write(pool, control, package->files, COMPRESSION_GZIP, version.time,
			      content, err);
}

bool generated_name_is_taken(const struct channel *channel, const char *name)
{
	FOR_EACH(entry, channel->entries) {
		if (entry->kind != channel->kind || !text_equal(entry->name, name) ||
		    entry_is_generated(entry))
			continue;
		log_step("not making %s, since the site has a package of that name: %s", name,
			 entry->path);
		return true;
	}
	return false;
}

bool generated_add(const struct package_maker *maker, const struct generated_package *package,
		   struct entry **added, struct error *err)
{
	struct pool *pool = maker->pool;
	struct listing *listing = &maker->site->listing;
	struct dated_version version = choose_version(pool, listing, package);
	bool is_rpm = package->kind == ENTRY_RPM;
	const char *name = text_format(pool, is_rpm ? "%s-%s.%s.rpm" : "%s_%s_%s.deb",
				       package->name, version.full, package->arch);
	struct bytes content;
	struct entry entry;

	if (!(is_rpm ? write_rpm : write_deb)(maker, package, version, &content, err) ||
	    !reader_read(pool, name, content, &entry, err) ||
	    !rpm_signature_add(pool, maker->signer, &content, &entry, err))
		return fail_in(err, "%s", package->name);
	/* Out of the way of whoever publishes this site's packages/ to another site. */
	reader_set_apart(pool, &entry);
	listing_add(pool, listing, &entry);
	*added = listing_find(listing, entry.path);
	return file_publish(path_join(pool, maker->site->work, entry.path), 0644, content, err);
}
