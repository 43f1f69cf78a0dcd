/* The known faults of upstream's CUDA adapter. */
#pragma once

#include "lib/backend/mend.h"

extern const struct mend *const cuda_mends[];
