/* What doctor reads in a PROGRAM: its sections, its list of device images, and each image. */
#include <stdint.h>

#include "node/doctor/survey/device_code.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct bytes file = { data, size };
	AUTO_POOL struct pool pool = { 0 };
	struct device_code code;
	struct error err;

	/* Also as a bare image, where a read past its end is one past the allocation. */
	FOR_EACH(backend, backends) {
		struct gpu_codes codes = { 0 };

		if (driver_of(*backend))
			driver_of(*backend)->images.read(&pool, file, &codes);
	}
	if (!device_code_read(&pool, "fuzz", file, &code, &err))
		return 0;
	FOR_EACH(image, code.images)
		FOR_EACH(piece, image->codes)
			driver_of(image->backend)->images.runs_on(piece, "sm_90");
	return 0;
}
