/* The mends that make the CUDA and HIP adapters faster, and keep their clocks exact. */
#include "lib/backend/mend.h"

#include <stddef.h>

#include "lib/base/text.h"

static const struct mend *const of_cuda[] = { NULL };
static const struct mend *const of_hip[] = { NULL };

const struct mend *const *speed_mends(const char *backend)
{
	if (text_equal(backend, "cuda"))
		return of_cuda;
	return text_equal(backend, "hip") ? of_hip : NULL;
}
