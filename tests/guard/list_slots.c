/*
 * list_slots LOADER TABLE=SIZE...: prints as JSON what a real loader, with the sample as its only
 * adapter, has in each slot of those experimental tables: the function's place in the source's
 * table, or -1.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words)
{
	void *loader = dlopen(words[1], RTLD_LAZY);

	if (!loader || ((int (*)(unsigned, void *))dlsym(loader, "urLoaderInit"))(0, NULL) != 0)
		return 2;
	for (int i = 2; i < count; i++) {
		const char *name = strsep(&words[i], "=");
		int (*slots[128])(void) = { 0 };
		char symbol[80];

		snprintf(symbol, sizeof(symbol), "urGet%sProcAddrTable", name);
		((int (*)(unsigned, void *))dlsym(loader, symbol))(12, slots);
		printf("%s\"%s\": [", i == 2 ? "{" : "], ", name);
		for (long slot = 0; slot < strtol(words[i], NULL, 10); slot++)
			printf("%s%d", slot ? ", " : "", slots[slot] ? slots[slot]() - 1000 : -1);
	}
	puts("]}");
	return 0;
}
