/* What the running kernel says of one vendor's GPUs. Read-only; results live in the pool. */
#pragma once

#include "lib/base/names.h"

struct kernel_query {
	const char *pci_vendor; /* as sysfs spells it, with "0x" */
	const char *module;
	const char *control_device; /* the one device file that every program opens */
	const char *devices; /* matches the paths in /dev that programs open, that one included */
	bool render_nodes; /* programs also open each GPU's /dev/dri/renderD* */
};

struct kernel {
	unsigned pci_gpus;
	unsigned lowest_pci_device; /* the lowest device ID among those; 0 when unknown */
	const char *other_driver; /* "vfio-pci": what holds a GPU in the module's place */
	bool module_loaded;
	const char *module_version; /* NULL when it states none, as one of the kernel's own tree */
	bool has_control_device;
	struct names denied_devices; /* the device files that this user may not open */
};

struct kernel kernel_survey(struct pool *pool, const struct kernel_query *query);
