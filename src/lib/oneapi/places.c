#include "lib/oneapi/places.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "lib/oneapi/layout.h"

enum hint_kind {
	HINT_VARIABLE, /* names a directory */
	HINT_LIBSYCL, /* the variable lists directories, and the first with a libsycl counts */
	HINT_LIBRARY, /* on LD_LIBRARY_PATH */
	HINT_PROGRAM, /* on PATH */
	HINT_HOME /* a directory below $HOME */
};

static const struct hint {
	const char *name;
	enum hint_kind kind;
	bool active; /* it leads to the one runtime that programs get */
} hints[] = {
	/* First, as scripts written for Codeplay's installer choose the root with it. */
	{ "ONEAPI_ROOT", HINT_VARIABLE, false },
	/* Python extensions find their venv's libsycl by DT_RPATH, ahead of LD_LIBRARY_PATH. */
	{ "VIRTUAL_ENV", HINT_VARIABLE, true },
	/* Spack, EasyBuild and modules set no root, but they do set the paths. */
	{ "LD_LIBRARY_PATH", HINT_LIBSYCL, true },
	{ LOADER_NAME, HINT_LIBRARY, true },
	{ "CMPLR_ROOT", HINT_VARIABLE, true },
	{ "CONDA_PREFIX", HINT_VARIABLE, true },
	{ "icpx", HINT_PROGRAM, true },
	{ "sycl-ls", HINT_PROGRAM, true },
	{ "intel/oneapi", HINT_HOME, false },
	/* Where 'pip install --user' puts a runtime. */
	{ "PYTHONUSERBASE", HINT_VARIABLE, false },
	{ ".local", HINT_HOME, false },
};

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

const char *oneapi_on_library_path(struct pool *pool, const char *name)
{
	struct names directories = names_split(pool, variable("LD_LIBRARY_PATH") ?: "", ":");

	FOR_EACH(directory, directories) {
		const char *path = path_join(pool, *directory, name);

		if (path[0] == '/' && path_is_file(path))
			return path;
	}
	return NULL;
}

static const char *first_libsycl(struct pool *pool, const char *search_path)
{
	struct names directories = names_split(pool, search_path ?: "", ":");

	FOR_EACH(directory, directories) {
		const char *libsycl =
			**directory == '/' ? layout_libsycl(pool, NULL, *directory) : NULL;

		if (libsycl)
			return libsycl;
	}
	return NULL;
}

/* A portable application has its libsycl beside it, in a directory of any name. */
static const char *prefix_of_file(struct pool *pool, const char *system_root, const char *file)
{
	const char *real = file ? sysroot_real(pool, system_root, file) : NULL;

	return real ? layout_prefix_of(pool, path_parent(pool, real)) : NULL;
}

const char *oneapi_place_of_file(struct pool *pool, const char *system_root, const char *file)
{
	const char *prefix = prefix_of_file(pool, system_root, file);

	return prefix ? layout_root_of(pool, prefix) : NULL;
}

static const char *prefix_of_program(struct pool *pool, const char *program)
{
	const char *real = program ? path_real(pool, program) : NULL;

	return real ? path_parent(pool, path_parent(pool, real)) : NULL;
}

/* NULL when it leads nowhere. */
static const char *follow(struct pool *pool, const struct hint *hint)
{
	const char *home = variable("HOME");

	switch (hint->kind) {
	case HINT_VARIABLE:
		return variable(hint->name);
	case HINT_LIBSYCL:
		return prefix_of_file(pool, NULL, first_libsycl(pool, variable(hint->name)));
	case HINT_LIBRARY:
		return prefix_of_file(pool, NULL, oneapi_on_library_path(pool, hint->name));
	case HINT_PROGRAM:
		return prefix_of_program(pool, path_program(pool, hint->name));
	case HINT_HOME:
		break;
	}
	return home ? path_join(pool, home, hint->name) : NULL;
}

struct names oneapi_active_places(struct pool *pool)
{
	struct names places = { 0 };

	for (const struct hint *hint = hints; hint < hints + COUNT(hints); hint++) {
		const char *place = hint->active ? follow(pool, hint) : NULL;

		if (place)
			names_add_once(pool, &places, place);
	}
	return places;
}

/* Without its comment, outer spaces and quotes. */
static const char *root_in_line(struct pool *pool, const char *line)
{
	char *root = text_trim(pool, text_starts(line, "\xef\xbb\xbf") ? line + 3 : line);
	char *end = root[0] == '"' || root[0] == '\'' ? strchr(root + 1, root[0]) : NULL;

	if (end) {
		*end = '\0';
		return root + 1;
	}
	for (end = root; *end; end++) {
		if (isspace((unsigned char)end[0]) && end[1] == '#') {
			*end = '\0';
			break;
		}
	}
	return text_trim(pool, root);
}

static bool read_roots_text(struct pool *pool, const char *system_root, const char **text,
			    struct error *err)
{
	const char *path = sysroot_outside(pool, system_root, ONEAPI_ROOTS_FILE);
	struct bytes raw;

	*text = "";
	if (!path && errno != EACCES)
		return true;
	if (!path || !path_is_file(path) || !file_read(pool, path, 1 << 20, &raw, err))
		return fail(err, "make it a text file that all may read",
			    "it is not a readable file");
	return encoding_decode(pool, raw, text, err);
}

struct roots_file oneapi_roots_file(struct pool *pool, const char *system_root)
{
	struct roots_file file = { 0 };
	struct error err;
	const char *text;

	if (!read_roots_text(pool, system_root, &text, &err)) {
		file.unreadable = true;
		names_add(pool, &file.problems,
			  text_format(pool, "ignored " ONEAPI_ROOTS_FILE ": %s; %s", err.cause,
				      err.remedy));
		return file;
	}

	struct names lines = names_split(pool, text, "\r\n");

	FOR_EACH(line, lines) {
		const char *root = root_in_line(pool, *line);

		if (root[0] == '/')
			names_add(pool, &file.roots, root);
		else if (root[0] && root[0] != '#')
			names_add(pool, &file.problems,
				  text_format(pool,
					      "%s: ignored '%s', which is not an absolute path",
					      ONEAPI_ROOTS_FILE, root));
	}
	return file;
}

struct names oneapi_places(struct pool *pool, const char *system_root, struct names configured)
{
	struct names places = { 0 }, listed = oneapi_roots_file(pool, system_root).roots;

	for (const struct hint *hint = hints; hint < hints + COUNT(hints); hint++) {
		const char *place = system_root ? NULL : follow(pool, hint);

		/* With one release of a root in use, the others there are of interest too. */
		if (place)
			names_add_once(pool, &places, layout_root_of(pool, place));
	}
	FOR_EACH(root, configured)
		names_add_once(pool, &places, *root);
	FOR_EACH(root, listed)
		names_add_once(pool, &places, *root);
	names_add_once(pool, &places, ONEAPI_DEFAULT_ROOT);
	return places;
}

const char *oneapi_program_prefix(struct pool *pool)
{
	return prefix_of_program(pool, "/proc/self/exe");
}

const char *oneapi_place_of_program(struct pool *pool)
{
	const char *prefix = oneapi_program_prefix(pool);

	if (!prefix)
		return NULL;

	const char *record = file_text(pool, path_join(pool, prefix, ONEAPI_ROOT_RECORD));

	if (record)
		return text_capture(pool, record, "^(/[^\n]*)");
	/* A wheel puts oneapi-ur into the prefix of the runtime itself. */
	return layout_libsycl(pool, NULL, path_join(pool, prefix, "lib")) ? prefix : NULL;
}
