#include "urpack/repo/intake/wheel.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/archive/bundle_reader.h"

/* A build number may follow the version. */
#define WHEEL_NAME "^[A-Za-z0-9_.]+-[0-9][^-]*(-[0-9][^-]*)?(-[A-Za-z0-9_.]+){3}\\.whl$"
/* As PEP 440 has it, in small letters. */
#define PYTHON_VERSION                                                                             \
	"^([0-9]+!)?[0-9]+(\\.[0-9]+)*([._]?(a|b|c|rc|alpha|beta|pre|preview)[._]?[0-9]*)?"        \
	"([._]?(post|rev|r)[._]?[0-9]*)?([._]?dev[._]?[0-9]*)?(\\+[a-z0-9]+([._][a-z0-9]+)*)?$"
#define RENAME_BACK "give it back the name that it was built with"

/* The one spelling that an index has for a Python project (PEP 503). */
static const char *project_name(struct pool *pool, const char *name)
{
	return names_join(pool, names_split(pool, text_lower(pool, name), "-_."), "-");
}

/* A shell pattern for every spelling of that name. */
static const char *project_pattern(struct pool *pool, const char *name)
{
	struct buffer pattern = { .pool = pool };

	for (; *name; name++)
		if (*name == '-')
			buffer_format(&pattern, "+([-_.])");
		else
			buffer_format(&pattern, "[%c%c]", *name, toupper((unsigned char)*name));
	return buffer_text(&pattern);
}

/* The numbers of a version that are not zero. Two spellings of one version have the same. */
static const char *version_numbers(struct pool *pool, const char *version)
{
	struct buffer numbers = { .pool = pool };

	for (char *at = text_copy(pool, version); (at = strpbrk(at, "123456789"));)
		buffer_format(&numbers, "%lu.", strtoul(at, &at, 10));
	return buffer_text(&numbers);
}

/* A header of METADATA or WHEEL, or NULL. A description may follow the first empty line. */
static const char *header_value(struct pool *pool, const char *text, const char *name)
{
	size_t length = strlen(name);

	for (const char *line = text; line && *line && !strchr("\r\n", *line);) {
		const char *end = strchrnul(line, '\n');

		if (strncasecmp(line, name, length) == 0 && line[length] == ':') {
			line += length + 1;
			return text_trim(pool, pool_copy(pool, line, (size_t)(end - line)));
		}
		line = *end ? end + 1 : NULL;
	}
	return NULL;
}

static bool read_name(struct pool *pool, struct entry *entry, struct error *err)
{
	const char *file = path_name(entry->path);
	struct names parts = names_split(pool, file, "-");

	if (!text_matches(file, WHEEL_NAME))
		return fail(err, RENAME_BACK,
			    "pip takes only a wheel named PROJECT-VERSION-PYTHON-ABI-PLATFORM.whl");
	if (!text_matches(text_lower(pool, parts.items[1]), PYTHON_VERSION))
		return fail(err, "build it with a version that follows PEP 440",
			    "pip does not take the version %s", parts.items[1]);

	const char *tags = text_capture(pool, file, "^[^-]+-[^-]+-(.*)\\.whl$");

	entry->name = project_name(pool, parts.items[0]);
	entry->version = parts.items[1];
	entry->arch = names_join(pool, names_split(pool, text_lower(pool, tags), "."), "_");
	return true;
}

static bool read_metadata(struct pool *pool, struct bytes content, struct entry *entry,
			  struct error *err)
{
	const char *metadata;

	if (!bundle_find_text(pool, content, WHEEL_INFO "METADATA", &metadata, err))
		return false;

	const char *project = header_value(pool, metadata, "Name");
	const char *version = header_value(pool, metadata, "Version");

	entry->python = header_value(pool, metadata, "Requires-Python");
	if (project && version && text_equal(project_name(pool, project), entry->name) &&
	    text_equal(version_numbers(pool, version), version_numbers(pool, entry->version)))
		return true;
	return fail(err, RENAME_BACK, "it has no METADATA for the project and version in its name");
}

static bool check_layout(struct pool *pool, struct bytes content, const struct entry *entry,
			 struct error *err)
{
	const char *foreign =
		text_format(pool, "!(%s-*|*/*).dist-info/*", project_pattern(pool, entry->name));
	const char *text;

	if (!bundle_find_text(pool, content, foreign, &text, err))
		return false;
	if (text)
		return fail(err, "build it again",
			    "pip refuses it, as it has another project's .dist-info at its top");
	if (!bundle_find_text(pool, content, WHEEL_INFO "WHEEL", &text, err))
		return false;
	if (!text_matches(header_value(pool, text, "Wheel-Version") ?: "", "^1\\.[0-9]+$"))
		return fail(err, "build it again",
			    "pip refuses it, as it has no WHEEL file with a Wheel-Version of 1.x");
	return true;
}

bool wheel_read(struct pool *pool, struct bytes content, struct entry *entry, struct error *err)
{
	return read_name(pool, entry, err) && read_metadata(pool, content, entry, err) &&
	       check_layout(pool, content, entry, err);
}

void wheel_raise_glibc_to_tag(struct pool *pool, struct entry *entry)
{
	const char *minor = text_capture(pool, entry->arch, "manylinux_2_([0-9]{1,4})_");
	const char *glibc = minor ? text_format(pool, "2.%s", minor) : NULL;

	if (glibc && (!entry->glibc || version_compare(glibc, entry->glibc) > 0))
		entry->glibc = glibc;
}
