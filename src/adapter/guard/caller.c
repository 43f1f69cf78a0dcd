/* The loader that calls the guard, found by an address in its code. */
#include "adapter/guard/internal.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void map_file(struct guard_caller *caller)
{
	int fd = open(caller->path, O_RDONLY | O_CLOEXEC);
	void *image = MAP_FAILED;
	struct stat info;

	if (fd < 0)
		return;
	if (fstat(fd, &info) == 0)
		image = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (image == MAP_FAILED)
		return;
	caller->image = image;
	caller->size = (size_t)info.st_size;
}

bool guard_caller_find(const void *address, struct guard_caller *caller)
{
	struct link_map *object = NULL;
	Dl_info info;

	dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP);

	const char *path = object && object->l_name[0] ? object->l_name : "/proc/self/exe";

	if (object == caller->object && strcmp(path, caller->path) == 0)
		return false;
	if (caller->image)
		munmap(caller->image, caller->size);
	caller->image = NULL;
	caller->size = 0;
	caller->object = object;
	snprintf(caller->path, sizeof(caller->path), "%s", path);
	map_file(caller);
	caller->readable = guard_loader_read(caller->image, caller->size, &caller->loader);
	return true;
}

void guard_caller_ask(const struct guard_caller *caller, unsigned version, const char *name,
		      char *map)
{
	void *library = dlopen(caller->path, RTLD_LAZY | RTLD_NOLOAD);
	void *theirs[GUARD_MOST_SLOTS] = { 0 };
	char symbol[80];

	snprintf(symbol, sizeof(symbol), "urGet%sProcAddrTable", name);
	if (library) {
		int (*fill)(unsigned, void **) = dlsym(library, symbol);

		if (fill)
			fill(version, theirs);
		dlclose(library);
	}
	for (unsigned i = 0; i < GUARD_MOST_SLOTS; i++)
		map[i] = theirs[i] ? 'x' : '-';
}
