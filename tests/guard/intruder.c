/*
 * Preloaded into a SYCL program, this does to it what other tools and events do. Each deed has a
 * variable. With WRAP_DLSYM defined it also wraps dlsym(), as profilers do.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#ifdef WRAP_DLSYM
void *dlsym(void *library, const char *name)
{
	void *(*next)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
	void *volatile symbol = next(library, name); /* so that it is no tail call */

	return symbol;
}
#endif

static void check(int done, const char *what)
{
	if (!done) {
		fprintf(stderr, "intruder: %s failed\n", what);
		exit(9);
	}
}

/* As OpenMP's offload library does. Prints how many adapters there were. */
static void get_and_release_adapters(const char *path)
{
	void *loader = dlopen(path, RTLD_LAZY), *adapters[8];
	uint32_t count = 0;

	check(loader != NULL, path);

	int (*start)(uint32_t, void *) = dlsym(loader, "urLoaderInit");
	int (*get)(uint32_t, void **, uint32_t *) = dlsym(loader, "urAdapterGet");
	int (*release)(void *) = dlsym(loader, "urAdapterRelease");

	check(start(0, NULL) == 0 && get(0, NULL, &count) == 0, "urAdapterGet");
	check(!count || get(count, adapters, NULL) == 0, "urAdapterGet");
	for (uint32_t i = 0; i < count; i++)
		check(release(adapters[i]) == 0, "urAdapterRelease");
	printf("released %u\n", count);
}

/* Prints how many platforms it has. They come as a std::vector of shared pointers. */
static void use_another_libsycl(const char *path)
{
	void *sycl = dlopen(path, RTLD_LAZY), **vector[3];

	check(sycl != NULL, path);
	((void (*)(void *))dlsym(sycl, "_ZN4sycl3_V18platform13get_platformsEv"))(vector);
	printf("first %td\n", (vector[1] - vector[0]) / 2);
}

static void refuse_memfd_create(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_memfd_create, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(rules) / sizeof(rules[0]), rules };

	check(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "prctl");
	check(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0) == 0, "seccomp");
}

__attribute__((constructor)) static void intrude(void)
{
	const char *loader = getenv("RELEASE_ADAPTERS_OF"), *replaced = getenv("REPLACE");
	const char *replacement = getenv("REPLACE_WITH"), *other_sycl = getenv("USE_FIRST");

	if (loader)
		get_and_release_adapters(loader);
	if (other_sycl)
		use_another_libsycl(other_sycl);
	if (getenv("REFUSE_MEMFD"))
		refuse_memfd_create();
	if (replaced) {
		check(dlopen(replaced, RTLD_LAZY) != NULL, replaced);
		check((replacement ? rename(replacement, replaced) : remove(replaced)) == 0,
		      "the upgrade");
	}
}
