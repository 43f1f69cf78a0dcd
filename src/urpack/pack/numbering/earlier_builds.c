#include "urpack/pack/numbering/earlier_builds.h"

#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* What a file's name says. */
struct named_build {
	const char *path;
	const char *package; /* with its distribution, architecture and format */
	const char *version;
	unsigned long number;
};

struct named_builds LIST_OF(struct named_build);

/* The groups are the name, the version, the build number, the distribution and the file's end. */
static const char *const spellings[] = {
	"^(.+)-([^-]+)-([0-9]+)([^-]*)(\\.[a-z0-9_]+\\.rpm)$",
	"^([^_]+)_([^_]+)-([0-9]+)([^-_]*)(_[a-z0-9]+\\.deb)$",
	"^([^-]+-[0-9]+\\.[0-9]+)([^-]*)\\.post([0-9]+)([^-]*)-.*_([^_]+\\.whl)$",
};

static const char *without_debug_suffix(struct pool *pool, const char *name)
{
	return text_capture(pool, name, "^(.*)-(debuginfo|dbgsym)$") ?: name;
}

/* False for a file of any other kind. */
static bool read_name(struct pool *pool, const char *path, struct named_build *build)
{
	const char *name = path_name(path), *parts[6];

	for (size_t i = 0; i < COUNT(spellings); i++) {
		regmatch_t groups[COUNT(parts)];
		regex_t expression;

		if (regcomp(&expression, spellings[i], REG_EXTENDED) != 0)
			abort();

		bool matches = regexec(&expression, name, COUNT(groups), groups, 0) == 0;

		regfree(&expression);
		if (!matches)
			continue;
		for (size_t n = 1; n < COUNT(parts); n++)
			parts[n] = pool_copy(pool, name + groups[n].rm_so,
					     (size_t)(groups[n].rm_eo - groups[n].rm_so));
		*build = (struct named_build){
			.path = path,
			.package =
				text_format(pool, "%s %s %s", without_debug_suffix(pool, parts[1]),
					    parts[4], parts[5]),
			.version = parts[2],
			.number = strtoul(parts[3], NULL, 10),
		};
		return true;
	}
	return false;
}

/* The files beside `path` that are builds of the same package. */
static struct named_builds builds_beside(struct pool *pool, const char *path,
					 struct named_build *own)
{
	struct named_builds builds = { 0 };

	if (!read_name(pool, path, own))
		return builds;

	struct names files = path_glob(pool, path_parent(pool, path), "*");

	FOR_EACH(file, files) {
		struct named_build build;

		if (read_name(pool, *file, &build) && text_equal(build.package, own->package))
			LIST_ADD(pool, builds, build);
	}
	return builds;
}

unsigned long earlier_builds_highest_number(struct pool *pool, const char *path)
{
	struct named_build own;
	struct named_builds builds = builds_beside(pool, path, &own);
	unsigned long highest = 0;

	FOR_EACH(build, builds)
		if (text_equal(build->version, own.version) && build->number > highest)
			highest = build->number;
	return highest;
}

bool earlier_builds_clash(struct pool *pool, const char *path, struct bytes content)
{
	struct named_build own;
	struct error unreadable;
	struct bytes there;

	if (!read_name(pool, path, &own) || !file_map(pool, path, &there, &unreadable))
		return false;
	return there.size != content.size || memcmp(there.data, content.data, there.size) != 0;
}

bool earlier_builds_move_aside(struct pool *pool, const char *path, bool keep_numbers,
			       struct error *err)
{
	const char *aside = path_join(pool, path_parent(pool, path), SUPERSEDED_DIRECTORY);
	struct named_build own;
	struct named_builds builds = builds_beside(pool, path, &own);

	FOR_EACH(build, builds) {
		const char *name = path_name(build->path);

		/* A higher number is that of a run beside this one. */
		if (text_equal(build->version, own.version) &&
		    (keep_numbers || build->number >= own.number))
			continue;
		if (!directory_create(aside, err))
			return false;
		if (rename(build->path, path_join(pool, aside, name)) < 0 && errno != ENOENT)
			return fail(err, "move it away yourself, and run this again",
				    "cannot move %s into %s: %m", build->path, aside);
		log_step("moved the earlier build %s into %s", name, aside);
	}
	return true;
}
