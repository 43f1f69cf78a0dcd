/* The only list of backends. Each has a directory here, which defines NAME_backend. */
#include "lib/model/backend.h"

#define EACH_BACKEND(row) row(cuda) row(hip) row(opencl)

#define DECLARE(name) extern const struct backend name##_backend;
#define POINT_AT(name) &name##_backend,
#define SPELL(name) "|" #name

EACH_BACKEND(DECLARE)
static const struct backend *const table[] = { EACH_BACKEND(POINT_AT) };

const struct backend_list backends = { table, COUNT(table) };
const struct backend *const default_backend = &cuda_backend;
const char backend_names[] = EACH_BACKEND(SPELL);
