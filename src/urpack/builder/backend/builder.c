/* Which of the directories here builds each backend. */
#include "urpack/builder/backend/builder.h"

extern const struct backend_builder cuda_builder, hip_builder, opencl_builder;

static const struct {
	const struct backend *backend;
	const struct backend_builder *builder;
} builders[] = {
	{ &cuda_backend, &cuda_builder },
	{ &hip_backend, &hip_builder },
	{ &opencl_backend, &opencl_builder },
};

const struct backend_builder *builder_of(const struct backend *backend)
{
	for (size_t i = 0; i < COUNT(builders); i++)
		if (builders[i].backend == backend)
			return builders[i].builder;
	return NULL;
}
