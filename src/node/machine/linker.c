#include "node/machine/linker.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"

enum {
	CHAIN_LIMIT = 1000
};

struct names linker_cache(struct pool *pool, const char *root)
{
	const char *cache = sysroot_outside(pool, root, "/etc/ld.so.cache");
	const char *listing = cache && path_is_file(cache)
				      ? process_output(pool, "/sbin/ldconfig", "-pC", cache, NULL)
				      : NULL;
	struct names lines = names_split(pool, listing ? listing : "", "\n"), files = { 0 };

	FOR_EACH(line, lines) {
		const char *arrow = strstr(*line, ") => /");

		if (arrow)
			names_add(pool, &files, strchr(arrow, '/'));
	}
	return files;
}

/* The linker skips a file that is unreadable or for another processor, but not a damaged one. */
static bool is_candidate(const struct linker *linker, const char *path)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *outside = sysroot_outside(&pool, linker->root, path);
	AUTO_FD int fd =
		outside && path_is_file(outside) ? open(outside, O_RDONLY | O_CLOEXEC) : -1;
	Elf64_Ehdr header;

	if (fd < 0)
		return false;
	if (read(fd, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return true;
	return header.e_ident[EI_CLASS] == ELFCLASS64 &&
	       (!linker->machine || header.e_machine == linker->machine);
}

static void add_in_each(struct pool *pool, struct names *paths, struct names directories,
			const char *name)
{
	FOR_EACH(directory, directories)
		names_add(pool, paths, path_join(pool, *directory, name));
}

/* Every path at which the linker would try a name with no slash, in its order. */
static struct names paths_to_try(struct pool *pool, const struct linker *linker,
				 const struct library *from, const char *name)
{
	const struct arch *arch = arch_of_elf(linker->machine);
	struct names paths = { 0 }, system = { 0 };

	if (from && !from->runpath.count)
		add_in_each(pool, &paths, from->rpath, name);
	add_in_each(pool, &paths, linker->library_path, name);
	if (from)
		add_in_each(pool, &paths, from->runpath, name);
	FOR_EACH(file, linker->cache)
		if (text_equal(path_name(*file), name))
			names_add(pool, &paths, *file);

	/* Debian's linker looks in the multiarch directories, the others' in lib64. */
	const char *multiarch =
		text_format(pool, "/lib/%s-linux-gnu", arch ? arch->name : "x86_64");
	const char *in_usr = path_join(pool, "/usr", multiarch);

	if (sysroot_is_file(linker->root, path_join(pool, multiarch, "libc.so.6")) ||
	    sysroot_is_file(linker->root, path_join(pool, in_usr, "libc.so.6")))
		names_add_all(pool, &system, multiarch, in_usr, "/lib", "/usr/lib", NULL);
	else
		names_add_all(pool, &system, "/lib64", "/usr/lib64", NULL);
	add_in_each(pool, &paths, system, name);
	return paths;
}

const char *linker_find(struct pool *pool, const struct linker *linker, const struct library *from,
			const char *name)
{
	if (strchr(name, '/'))
		return is_candidate(linker, name) ? name : NULL;

	struct names paths = paths_to_try(pool, linker, from, name);

	FOR_EACH(path, paths)
		if (is_candidate(linker, *path))
			return *path;
	return NULL;
}

struct names linker_find_all(struct pool *pool, const struct linker *linker,
			     const struct library *from, const char *name)
{
	struct names paths = paths_to_try(pool, linker, from, name), found = { 0 };

	FOR_EACH(path, paths)
		if (is_candidate(linker, *path))
			names_add_once(pool, &found, *path);
	return found;
}

/* $ORIGIN is the directory that the library was found in, even where that name is a link. */
static struct names expand(struct pool *pool, const struct linker *linker, struct names entries,
			   const char *path)
{
	struct names directories = { 0 };

	FOR_EACH(entry, entries) {
		const char *origin = text_capture(pool, *entry, "^(\\$ORIGIN|\\$\\{ORIGIN\\})");
		const char *real =
			sysroot_real(pool, linker->root,
				     origin ? text_format(pool, "%s%s", path_parent(pool, path),
							  *entry + strlen(origin))
					    : *entry);

		if (real && !text_equal(*entry, ""))
			names_add_once(pool, &directories, real);
	}
	return directories;
}

static struct library read_library(struct pool *pool, const struct linker *linker,
				   const struct library *from, const char *name, const char *path)
{
	struct library library = { .name = name, .path = path };
	const char *outside = path ? sysroot_outside(pool, linker->root, path) : NULL;
	struct error err;

	if (!outside) {
		library.path = NULL;
		return library;
	}
	if (!elf_read(pool, outside, &library.elf, &err)) {
		library.elf = (struct elf_facts){ 0 };
		library.damage = text_copy(pool, err.cause);
	}
	library.runpath = expand(pool, linker, library.elf.runpath, path);
	if (!library.elf.runpath.count)
		library.rpath = expand(pool, linker, library.elf.rpath, path);
	if (from)
		names_extend(pool, &library.rpath, from->rpath);
	return library;
}

struct library linker_load(struct pool *pool, const struct linker *linker, struct chain *chain,
			   const struct library *from, const char *path)
{
	size_t first = chain->count;

	LIST_ADD(pool, *chain, read_library(pool, linker, from, path_name(path), path));
	for (size_t i = first; i < chain->count; i++) {
		const struct library user = chain->items[i];

		FOR_EACH(name, user.elf.needed) {
			if (chain->count >= CHAIN_LIMIT || chain_find(chain, *name))
				continue;

			struct library library =
				read_library(pool, linker, &user, *name,
					     linker_find(pool, linker, &user, *name));

			library.needed_by = user.path;
			LIST_ADD(pool, *chain, library);
		}
	}
	return chain->items[first];
}

const struct library *chain_find(const struct chain *chain, const char *name)
{
	FOR_EACH(library, *chain)
		if (text_equal(library->name, name) || text_equal(library->elf.soname, name))
			return library;
	return NULL;
}

bool library_holds(const char *root, const struct library *library, struct bytes wanted)
{
	AUTO_POOL struct pool scratch = { 0 };
	const char *outside = sysroot_outside(&scratch, root, library->path);
	struct error unreadable;
	struct bytes image;

	if (!outside || !file_map(&scratch, outside, &image, &unreadable))
		return false;
	return memmem(image.data, image.size, wanted.data, wanted.size);
}
