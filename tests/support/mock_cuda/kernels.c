/* Modules and launches. mock.h says how a test gives a kernel its effect. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parts.h"

enum {
	MOST_SHARED_BYTES = 227 << 10,
	SHARED_BYTES = 48 << 10,
	STATIC_BYTES = 32 << 10,
	GROUP_REGISTERS = 65536,
	HEAVY_REGISTERS = 128,
	OPTION_MAX_REGISTERS = 0,
	INPUT_FATBIN = 2,
	INVALID_PTX = 218,
	OUT_OF_RESOURCES = 701
};

struct function {
	struct function *next;
	int device, static_bytes, dynamic_limit, registers;
	void (*effect)(const struct mock_launch *);
};

struct module {
	int device, most_registers;
	struct function *functions;
};

static bool is_fatbin(const char *image)
{
	return strncmp(image, "\x50\xed\x55\xba", 4) == 0;
}

/* A fatbin has a header of 16 bytes, and then entries, of which those of kind 2 are compiled. */
static bool has_machine_code(const char *image)
{
	struct {
		uint16_t kind, version;
		uint32_t header_size;
		uint64_t content_size;
	} entry;
	uint64_t size = 0;

	if (is_fatbin(image))
		memcpy(&size, image + 8, sizeof(size));
	for (uint64_t at = 0; at < size; at += entry.header_size + entry.content_size) {
		memcpy(&entry, image + 16 + at, sizeof(entry));
		if (entry.kind == 2)
			return true;
	}
	return false;
}

int cuModuleLoadData(struct module **module, const char *image)
{
	REQUIRE_CONTEXT(mock_current_device());
	if (!image || !*image)
		return 200;
	*module = calloc(1, sizeof(**module));
	(*module)->device = mock_current_device();
	(*module)->most_registers = HEAVY_REGISTERS;
	mock_counters[MOCK_MODULES]++;
	mock_counters[MOCK_MODULE_LOADS]++;
	mock_finish_device(mock_current_device());
	return 0;
}

int cuModuleLoadDataEx(struct module **module, const char *image, unsigned count, int *options,
		       void **values)
{
	int error = cuModuleLoadData(module, image);

	for (unsigned i = 0; i < count && !error; i++)
		if (options[i] == OPTION_MAX_REGISTERS && !has_machine_code(image))
			(*module)->most_registers = (int)(size_t)values[i];
	return error;
}

int cuModuleUnload(struct module *module)
{
	REQUIRE_CONTEXT(module->device);
	for (struct function *next; module->functions; module->functions = next) {
		next = module->functions->next;
		free(module->functions);
	}
	free(module);
	mock_counters[MOCK_MODULES]--;
	return 0;
}

int cuModuleGetFunction(struct function **function, struct module *module, const char *name)
{
	int static_bytes = strstr(name, "static_local") ? STATIC_BYTES : 0;
	int registers = strstr(name, "heavy") ? module->most_registers : 32;
	char symbol[256];
	void *effect;

	REQUIRE_CONTEXT(module->device);
	if (strstr(name, "_with_offset"))
		return 500;
	snprintf(symbol, sizeof(symbol), "mock_kernel_%s", name);
	effect = dlsym(RTLD_DEFAULT, symbol);
	if (!effect && strcmp(name, "urpack_fill") == 0)
		effect = mock_fill_kernel;

	LOCKED;
	*function = malloc(sizeof(**function));
	**function = (struct function){ module->functions,	     module->device, static_bytes,
					SHARED_BYTES - static_bytes, registers,	     effect };
	module->functions = *function;
	return 0;
}

int cuFuncGetAttribute(int *value, int attribute, struct function *function)
{
	const int values[] = { [0] = 1024, /* threads */
			       [1] = function->static_bytes,
			       [4] = function->registers,
			       [8] = function->dynamic_limit };

	*value = attribute <= 8 ? values[attribute] : 0;
	return 0;
}

int cuFuncSetAttribute(struct function *function, int attribute, int value)
{
	REQUIRE_CONTEXT(function->device);
	if (attribute == 8 && function->static_bytes + value > MOST_SHARED_BYTES)
		return 1;
	if (attribute == 8)
		function->dynamic_limit = value;
	return 0;
}

int cuOccupancyMaxPotentialBlockSize(int *grid, int *block, struct function *function,
				     void *shared_of_block, size_t shared_bytes, int limit)
{
	REQUIRE_CONTEXT(function->device);
	mock_counters[MOCK_OCCUPANCY_QUERIES]++;
	*grid = 216;
	*block = limit && limit < 1024 ? limit : 1024;
	if (shared_bytes > (size_t)function->dynamic_limit)
		*grid = *block = 0;
	return 0;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, struct function *function, int block,
						size_t shared_bytes)
{
	REQUIRE_CONTEXT(function->device);
	mock_counters[MOCK_OCCUPANCY_QUERIES]++;
	*blocks = shared_bytes > (size_t)function->dynamic_limit ? 0 : 2048 / block;
	return 0;
}

int mock_show_launch(const struct kernel_node *kernel, struct stream *stream)
{
	struct mock_launch launch = { .shared_bytes = kernel->shared_bytes,
				      .stream = stream,
				      .arguments = kernel->arguments };
	unsigned long threads = 1UL * kernel->block[0] * kernel->block[1] * kernel->block[2];

	if (!threads || threads > 1024 || kernel->block[2] > 64 || !kernel->grid[0] ||
	    kernel->grid[1] - 1 >= 65535 || kernel->grid[2] - 1 >= 65535 ||
	    kernel->shared_bytes > (unsigned)kernel->function->dynamic_limit)
		return INVALID_VALUE;
	if (threads * (unsigned)kernel->function->registers > GROUP_REGISTERS)
		return OUT_OF_RESOURCES;
	memcpy(launch.grid, kernel->grid, sizeof(launch.grid));
	memcpy(launch.block, kernel->block, sizeof(launch.block));
	if (kernel->function->effect)
		kernel->function->effect(&launch);
	return 0;
}

static void run_nothing(void *data)
{
}

int cuLaunchKernel(struct function *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
		   unsigned x, unsigned y, unsigned z, unsigned shared_bytes, struct stream *stream,
		   void **arguments, void **extra)
{
	struct kernel_node kernel = {
		function, { grid_x, grid_y, grid_z }, { x, y, z }, shared_bytes, arguments
	};

	REQUIRE_CONTEXT(function->device);
	REQUIRE_CONTEXT(mock_stream_device(stream));
	return mock_show_launch(&kernel, stream) ?: mock_defer(stream, run_nothing, "", 0);
}

/* CUlaunchConfig, as far as it is read. */
struct launch_config {
	unsigned grid[3], block[3], shared_bytes;
	struct stream *stream;
};

int cuLaunchKernelEx(const struct launch_config *how, struct function *function, void **arguments,
		     void **extra)
{
	return cuLaunchKernel(function, how->grid[0], how->grid[1], how->grid[2], how->block[0],
			      how->block[1], how->block[2], how->shared_bytes, how->stream,
			      arguments, extra);
}

/* The linker's result is its last input. Destroying the linker empties that, to show a late read.
 */
struct linker {
	char *image;
	size_t size;
};

int cuLinkCreate_v2(unsigned count, int *options, void **values, struct linker **linker)
{
	REQUIRE_CONTEXT(mock_current_device());
	*linker = calloc(1, sizeof(**linker));
	return 0;
}

int cuLinkAddData_v2(struct linker *linker, int type, void *image, size_t size, const char *name,
		     unsigned count, int *options, void **values)
{
	if (is_fatbin(image) != (type == INPUT_FATBIN) || has_machine_code(image))
		return INVALID_PTX;
	free(linker->image);
	*linker = (struct linker){ memcpy(malloc(size), image, size), size };
	return 0;
}

int cuLinkComplete(struct linker *linker, void **image, size_t *size)
{
	*image = linker->image;
	*size = linker->size;
	return 0;
}

int cuLinkDestroy(struct linker *linker)
{
	memset(linker->image, 0, linker->size);
	return 0;
}
