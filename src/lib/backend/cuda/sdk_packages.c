#include "lib/backend/cuda/sdk_packages.h"

#include "lib/base/text.h"

/* NVIDIA's names get the version added, as in cuda-nvml-devel-12-4. Debian's own have none. */
static const struct part {
	const char *files;
	const char *nvidia_rpm;
	const char *nvidia_deb;
	const char *debian;
} headers = { "cuda.h", "cuda-cudart-devel", "cuda-cudart-dev", "nvidia-cuda-dev" },
  driver = { "the stub libcuda.so", "cuda-driver-devel", "cuda-driver-dev", "nvidia-cuda-dev" },
  nvml = { "nvml.h and the stub libnvidia-ml.so", "cuda-nvml-devel", "cuda-nvml-dev",
	   "libnvidia-ml-dev" },
  cupti = { "cupti.h and crt/, for --tracing on,", "cuda-cupti", "cuda-cupti-dev", "libcupti-dev" };

static const char *versioned(struct pool *pool, const char *name, const char *version)
{
	return text_format(pool, "%s-%s", name,
			   names_join(pool, names_split(pool, version, "."), "-"));
}

static void need_part(struct pool *pool, struct needs *needs, const struct cuda *cuda,
		      const struct part *part)
{
	const char *package = part->debian;

	if (system_family(NULL) != SYSTEM_DEBIAN)
		package = versioned(pool, part->nvidia_rpm, cuda->version);
	else if (!text_equal(cuda->root, "/usr"))
		package = versioned(pool, part->nvidia_deb, cuda->version);
	LIST_ADD(pool, *needs,
		 { text_format(pool, "%s in %s", part->files, cuda->root), package,
		   "or use --cuda pinned (CUDA=pinned with make)" });
}

struct needs cuda_needs(struct pool *pool, const struct cuda *cuda, enum tracing tracing)
{
	struct needs needs = { 0 };

	if (!cuda->driver_stub)
		need_part(pool, &needs, cuda, &driver);
	if (!cuda->nvml_include || !cuda->nvml_stub)
		need_part(pool, &needs, cuda, &nvml);
	if (tracing == TRACING_ON && !cuda->cupti_include)
		need_part(pool, &needs, cuda, &cupti);
	return needs;
}

void cuda_build_requires(struct pool *pool, const struct artifact *artifact,
			 struct sdk_packages *required)
{
	const struct part *parts[] = { &headers, &driver, &nvml };
	const char *version = json_get_text(artifact->toolchain, "cuda");

	/* Debian's package of the headers depends on its others, so it stands for each part. */
	for (size_t i = 0; version && i < COUNT(parts); i++) {
		names_add(pool, &required->rpm, versioned(pool, parts[i]->nvidia_rpm, version));
		names_add(pool, &required->deb,
			  text_format(pool, "%s | %s",
				      versioned(pool, parts[i]->nvidia_deb, version),
				      headers.debian));
	}
}
