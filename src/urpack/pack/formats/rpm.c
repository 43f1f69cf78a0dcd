#include "urpack/pack/formats/writers.h"

#include <rpm/rpmds.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/pack/contents.h"
#include "urpack/pack/depends.h"
#include "urpack/pack/node_contents.h"
#include "urpack/pack/numbering/changelog.h"
#include "urpack/pack/scripts/place_program.h"

#define SHELL "/bin/sh"

enum {
	/* Low, so that it runs after the %post of the package that set it off, not before. */
	TRIGGER_PRIORITY = 1000
};

static void require(struct rpm_file *file, const char *name, uint32_t flags)
{
	LIST_ADD(file->pool, file->requirements, { name, flags, "" });
}

static void put_trigger(struct rpm_file *file, const struct scripts *scripts, uint32_t index,
			uint32_t event)
{
	struct names paths = names_sorted(file->pool, scripts->trigger_paths);

	rpm_add_text(file, RPMTAG_FILETRIGGERSCRIPTS, scripts->rpm_trigger);
	rpm_add_text(file, RPMTAG_FILETRIGGERSCRIPTPROG, SHELL);
	rpm_add_number(file, RPMTAG_FILETRIGGERSCRIPTFLAGS, 0);
	rpm_add_number(file, RPMTAG_FILETRIGGERPRIORITIES, TRIGGER_PRIORITY);
	FOR_EACH(path, paths) {
		rpm_add_text(file, RPMTAG_FILETRIGGERNAME, *path);
		rpm_add_text(file, RPMTAG_FILETRIGGERVERSION, "");
		rpm_add_number(file, RPMTAG_FILETRIGGERFLAGS, event);
		rpm_add_number(file, RPMTAG_FILETRIGGERINDEX, index);
	}
}

/* %transfiletriggerin: once, when the scripts of all the transaction's packages have run. */
static void put_transaction_trigger(struct rpm_file *file, const struct scripts *scripts)
{
	struct names paths = names_sorted(file->pool, scripts->trigger_paths);

	rpm_add_text(file, RPMTAG_TRANSFILETRIGGERSCRIPTS, scripts->rpm_transaction_trigger);
	rpm_add_text(file, RPMTAG_TRANSFILETRIGGERSCRIPTPROG, SHELL);
	rpm_add_number(file, RPMTAG_TRANSFILETRIGGERSCRIPTFLAGS, 0);
	rpm_add_number(file, RPMTAG_TRANSFILETRIGGERPRIORITIES, TRIGGER_PRIORITY);
	FOR_EACH(path, paths) {
		rpm_add_text(file, RPMTAG_TRANSFILETRIGGERNAME, *path);
		rpm_add_text(file, RPMTAG_TRANSFILETRIGGERVERSION, "");
		rpm_add_number(file, RPMTAG_TRANSFILETRIGGERFLAGS, RPMSENSE_TRIGGERIN);
		rpm_add_number(file, RPMTAG_TRANSFILETRIGGERINDEX, 0);
	}
}

static void put_scripts(struct rpm_file *file, const struct scripts *scripts)
{
	static const char *const tools[] = { SHELL, "coreutils" };

	rpm_put_text(file, RPMTAG_POSTIN, scripts->rpm_post);
	rpm_put_text(file, RPMTAG_POSTINPROG, SHELL);
	rpm_put_text(file, RPMTAG_POSTUN, scripts->rpm_postun);
	rpm_put_text(file, RPMTAG_POSTUNPROG, SHELL);
	put_trigger(file, scripts, 0, RPMSENSE_TRIGGERIN);
	put_trigger(file, scripts, 1, RPMSENSE_TRIGGERPOSTUN);
	put_transaction_trigger(file, scripts);
	/* The hooks' requirements also order the transaction that fills an empty image root. */
	for (size_t i = 0; i < COUNT(tools); i++) {
		uint32_t role = text_equal(tools[i], SHELL) ? RPMSENSE_INTERP : 0;

		require(file, tools[i], RPMSENSE_ANY);
		require(file, tools[i], role | RPMSENSE_SCRIPT_POST);
		require(file, tools[i], role | RPMSENSE_SCRIPT_POSTUN);
	}
}

struct rpm_file rpm_of_package(struct pool *pool, const struct package *package)
{
	const struct package_settings *settings = package->settings;
	struct rpm_file file = rpm_file_begin(pool);

	file.name = package->id.name;
	file.version = package->id.version;
	file.release = package->id.release;
	file.arch = package->id.arch->name;
	file.summary = package->summary;
	file.description = package->description;
	file.vendor = settings->vendor;
	file.packager = settings->maintainer;
	file.licence = package->licence.package;
	file.url = package->url;
	file.time = package->time;
	file.compression = package->options.compression;
	changelog_for_rpm(package, &file);
	return file;
}

static struct rpm_file begin(struct pool *pool, const struct package *package,
			     const struct contents *contents)
{
	struct rpm_file file = rpm_of_package(pool, package);

	file.name = contents->name;
	file.summary = contents->summary;
	file.description = contents->description;
	file.members = contents->members;
	/* Without this tag, a package is taken for a source package. */
	rpm_put_text(&file, RPMTAG_SOURCERPM,
		     text_format(pool, "%s-%s.src.rpm", package->id.name,
				 package_full_version(pool, package)));
	return file;
}

static struct rpm_file begin_with_licence(struct pool *pool, const struct package *package,
					  struct contents *contents)
{
	const char *licences = path_join(pool, "usr/share/licenses", package->id.name);

	members_add_directory(pool, &contents->members, licences);
	members_add_file(pool, &contents->members, path_join(pool, licences, "LICENSE"), 0644,
			 text_bytes(package->licence.text));
	return begin(pool, package, contents);
}

static void require_libraries(struct rpm_file *file, struct dependencies libraries)
{
	struct names requirements = depends_for_rpm(file->pool, libraries);

	FOR_EACH(library, requirements)
		require(file, *library, RPMSENSE_FIND_REQUIRES);
}

bool rpm_write(struct pool *pool, const struct package *package, struct bytes *files,
	       struct error *err)
{
	struct contents contents;

	if (!contents_of_adapter(pool, package, LIBRARY_MODE_RPM, &contents, err))
		return false;

	struct rpm_file file = begin_with_licence(pool, package, &contents);

	if (contents.scripts)
		put_scripts(&file, contents.scripts);
	require_libraries(&file, place_program_dependencies(pool, package));
	rpm_add_text(&file, RPMTAG_RECOMMENDNAME, NODE_PROGRAM);
	rpm_add_number(&file, RPMTAG_RECOMMENDFLAGS, RPMSENSE_ANY);
	rpm_add_text(&file, RPMTAG_RECOMMENDVERSION, "");
	return rpm_file_finish(&file, files, err);
}

bool rpm_write_node(struct pool *pool, const struct package *package, struct bytes *files,
		    struct error *err)
{
	struct dependencies libraries;
	struct contents contents;

	if (!contents_of_node_program(pool, package, LIBRARY_MODE_RPM, &contents, &libraries, err))
		return false;

	struct rpm_file file = begin_with_licence(pool, package, &contents);

	require_libraries(&file, libraries);
	return rpm_file_finish(&file, files, err);
}

bool rpm_write_debug(struct pool *pool, const struct package *package, struct bytes *files,
		     struct error *err)
{
	struct contents contents;

	if (!contents_of_debug(pool, package, "debuginfo", &contents, err))
		return false;

	struct rpm_file file = begin(pool, package, &contents);

	/* What gdb tells its user to install. It requires nothing, so it holds no upgrade back. */
	LIST_ADD(pool, file.provisions,
		 { "debuginfo(build-id)", RPMSENSE_EQUAL, package->artifact->build_id });
	return rpm_file_finish(&file, files, err);
}
