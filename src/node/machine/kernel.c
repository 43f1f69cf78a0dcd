#include "node/machine/kernel.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* Display controllers and processing accelerators, which leaves out bridges and audio. */
#define GPU_CLASSES "^0x(03|12)"

static bool is_gpu_of(const char *device, const char *pci_vendor)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *vendor = file_text(&pool, path_join(&pool, device, "vendor"));

	if (!vendor || !text_starts(vendor, pci_vendor))
		return false;
	return text_matches(file_text(&pool, path_join(&pool, device, "class")) ?: "", GPU_CLASSES);
}

static void add_gpu(struct pool *pool, const struct kernel_query *query, const char *device,
		    struct kernel *kernel, struct names *device_files)
{
	const char *driver = path_link_target(pool, path_join(pool, device, "driver"));
	const char *id_text = file_text(pool, path_join(pool, device, "device"));
	unsigned id = (unsigned)strtoul(id_text ?: "", NULL, 16);

	kernel->pci_gpus++;
	if (id && (!kernel->lowest_pci_device || id < kernel->lowest_pci_device))
		kernel->lowest_pci_device = id;
	if (driver && !text_equal(path_name(driver), query->module))
		kernel->other_driver = path_name(driver);
	if (!query->render_nodes)
		return;

	struct names nodes = path_glob(pool, device, "drm/renderD*");

	FOR_EACH(node, nodes)
		names_add(pool, device_files, path_join(pool, "/dev/dri", path_name(*node)));
}

struct kernel kernel_survey(struct pool *pool, const struct kernel_query *query)
{
	struct names devices = path_glob(pool, "/sys/bus/pci/devices", "*");
	struct names in_dev = path_glob(pool, "/dev", "*"), device_files = { 0 };
	const char *module = path_join(pool, "/sys/module", query->module);
	const char *version = file_text(pool, path_join(pool, module, "version"));
	struct kernel kernel = { .module_loaded = path_is_directory(module),
				 .module_version = version ? text_trim(pool, version) : NULL,
				 .has_control_device = names_has(in_dev, query->control_device) };

	FOR_EACH(file, in_dev)
		if (text_matches(*file, query->devices))
			names_add(pool, &device_files, *file);
	FOR_EACH(device, devices)
		if (is_gpu_of(*device, query->pci_vendor))
			add_gpu(pool, query, *device, &kernel, &device_files);
	/* EPERM is a cgroup's answer for the GPUs of other jobs, which is no fault. */
	FOR_EACH(file, device_files)
		if (access(*file, R_OK | W_OK) < 0 && errno == EACCES)
			names_add(pool, &kernel.denied_devices, *file);
	return kernel;
}
