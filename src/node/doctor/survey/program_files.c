#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/doctor/survey/survey.h"

static bool add_file(struct pool *pool, const char *root, const char *path, struct program *program,
		     struct error *err)
{
	AUTO_POOL struct pool mapping = { 0 };
	struct program_file file = { .path = path };
	struct bytes content;

	if (!file_map(&mapping, sysroot_outside(pool, root, path) ?: path, &content, err))
		return false;
	if (content.size >= 2 && memcmp(content.data, "#!", 2) == 0)
		return fail(
			err,
			"name the program that it starts, or for Python the extension's .so file",
			"%s is a script", path);
	if (!device_code_read(pool, path, content, &file.images, err))
		return false;
	if (file.images.count)
		LIST_ADD(pool, program->files, file);
	return true;
}

/* With links resolved, since that is what $ORIGIN means in a program. */
static const char *locate(struct pool *pool, const char *root, const char *name)
{
	const char *real = sysroot_real(pool, root, name);
	const char *command = real || root ? NULL : path_program(pool, name);

	return command ? path_real(pool, command) : real;
}

bool program_read(struct pool *pool, const struct linker *linker, const char *name,
		  struct program *program, struct error *err)
{
	*program = (struct program){ .path = locate(pool, linker->root, name) };
	if (!program->path || !sysroot_is_file(linker->root, program->path))
		return fail(err, "name a program, a shared library or a Python extension",
			    "%s is not a file", name);
	if (!add_file(pool, linker->root, program->path, program, err))
		return false;

	const struct library self = linker_load(pool, linker, &program->chain, NULL, program->path);

	if (self.damage)
		return fail(err, "copy or build it again", "%s", self.damage);
	if (self.elf.machine != linker->machine)
		return fail(err, "run doctor on a machine that can run it",
			    "%s is for another processor", program->path);
	FOR_EACH(library, program->chain) {
		if (!program->libsycl &&
		    text_matches(library->name, "^libsycl(-preview)?\\.so\\.[0-9]+$"))
			program->libsycl = library;
		/* A library that is missing or damaged is a finding, not an error. */
		if (library->needed_by && library->path && !library->damage &&
		    !add_file(pool, linker->root, library->path, program, err))
			return false;
	}
	return true;
}
