// A SYCL program for any release's libsycl, which it opens as a language binding would:
//   list_devices LIBSYCL local|global [gpu]
// It prints each platform's backend and number of devices. With "gpu" it fails unless there is one.
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <memory>
#include <vector>

struct object {
	std::shared_ptr<void> inside;
};

enum : unsigned {
	DEVICE_TYPE_ALL = 2,
	DEVICE_TYPE_GPU = 3
};

int main(int count, char **words)
{
	void *sycl = dlopen(words[1], RTLD_LAZY | (strcmp(words[2], "global") ? 0 : RTLD_GLOBAL));

	if (!sycl)
		return puts(dlerror()), 2;

	auto platforms =
		(std::vector<object>(*)())dlsym(sycl, "_ZN4sycl3_V18platform13get_platformsEv");
	auto backend =
		(char (*)(const object *))dlsym(sycl, "_ZNK4sycl3_V18platform11get_backendEv");
	auto devices = (std::vector<void *>(*)(const object *, unsigned))dlsym(
		sycl, "_ZNK4sycl3_V18platform11get_devicesENS0_4info11device_typeE");
	const char *names[] = { "host", "opencl", "level_zero", "cuda", "all", "?", "hip" };
	// A device is a shared pointer up to libsycl.so.8, and a plain one from libsycl.so.9.
	size_t words_each = strstr(words[1], "libsycl.so.8") ? 2 : 1;
	size_t gpus = 0;

	for (const object &platform : platforms()) {
		printf("%s %zu\n", names[(int)backend(&platform)],
		       devices(&platform, DEVICE_TYPE_ALL).size() / words_each);
		gpus += devices(&platform, DEVICE_TYPE_GPU).size();
	}
	return count > 3 && !gpus;
}
