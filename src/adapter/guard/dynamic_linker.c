/* What the guard asks the dynamic linker: about the loader that calls it, and about itself. */
#include "adapter/guard/internal.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct object_search {
	uintptr_t address;
	struct guard_object found;
	const char *name;
};

static int check_object(struct dl_phdr_info *info, size_t size, void *data)
{
	struct object_search *search = data;

	(void)size;
	for (unsigned i = 0; i < info->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &info->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    search->address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
			search->found = (struct guard_object){ info->dlpi_addr, info->dlpi_phdr,
							       info->dlpi_phnum };
			search->name = info->dlpi_name;
			return 1;
		}
	}
	return 0;
}

static struct object_search find_object(const void *address)
{
	struct object_search search = { .address = (uintptr_t)address, .name = "" };

	dl_iterate_phdr(check_object, &search);
	return search;
}

const void *guard_object_at(const void *address)
{
	return find_object(address).found.segments;
}

/* NULL, with a size of 0, when it cannot be read. */
static void *map_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *file = MAP_FAILED;
	struct stat info;

	*size = 0;
	if (fd < 0)
		return NULL;
	if (fstat(fd, &info) == 0)
		file = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (file == MAP_FAILED)
		return NULL;
	*size = (size_t)info.st_size;
	return file;
}

void guard_caller_read(const void *address, struct guard_caller *caller)
{
	struct object_search search = find_object(address);
	const char *path = search.name[0] ? search.name : "/proc/self/exe";
	size_t size;
	void *file = map_file(path, &size);

	caller->object = search.found.segments;
	snprintf(caller->path, sizeof(caller->path), "%s", path);
	guard_loader_read_loaded(search.found, file, size, &caller->loader);
	if (file)
		munmap(file, size);
}

guard_table_function *guard_table_function_of(void *library, const char *name)
{
	char symbol[80];

	snprintf(symbol, sizeof(symbol), "urGet%sProcAddrTable", name);
	return library ? dlsym(library, symbol) : NULL;
}

void guard_caller_ask(const struct guard_caller *caller, unsigned version, const char *name,
		      char *map)
{
	void *library = dlopen(caller->path, RTLD_LAZY | RTLD_NOLOAD);
	guard_table_function *fill = guard_table_function_of(library, name);
	void *theirs[GUARD_MOST_SLOTS] = { 0 };

	if (fill)
		fill(version, theirs);
	if (library)
		dlclose(library);
	for (unsigned i = 0; i < GUARD_MOST_SLOTS; i++)
		map[i] = theirs[i] ? 'x' : '-';
}

const char *guard_own_path(void)
{
	return find_object(guard_interface_text).name;
}

void *guard_open_self(void)
{
	return dlopen(guard_own_path(), RTLD_LAZY | RTLD_NOLOAD);
}

/*
 * In the order in which the adapter's own calls are bound, so a preloaded library comes first.
 * RTLD_DEFAULT alone will not do: under a tool that wraps dlsym(), it stands for that tool's
 * dependencies, and not for the adapter's.
 */
void *guard_symbol(const char *name)
{
	void *symbol = dlsym(RTLD_DEFAULT, name);
	void *self = symbol ? NULL : guard_open_self();

	if (self) {
		symbol = dlsym(self, name);
		dlclose(self);
	}
	return symbol;
}

bool guard_path_beside(const char *file, const char *name, char path[PATH_MAX])
{
	char real[PATH_MAX];

	if (!realpath(file, real))
		return false;
	*strrchr(real, '/') = '\0';
	return snprintf(path, PATH_MAX, "%s/%s", real, name) < PATH_MAX;
}

bool guard_next_path(const char **list, const char *name, char path[PATH_MAX])
{
	while (*list && **list) {
		const char *directory = *list;
		size_t size = strcspn(directory, ":");

		*list += size + (directory[size] == ':');
		if (directory[0] == '/' &&
		    snprintf(path, PATH_MAX, "%.*s/%s", (int)size, directory, name) < PATH_MAX)
			return true;
	}
	return false;
}
