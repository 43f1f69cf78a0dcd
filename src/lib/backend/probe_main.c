/* The only code of urpack that loads a driver or an adapter starts here. */
#include "lib/backend/loader_probe.h"
#include "lib/base/text.h"

static void answer_for_driver(struct probe_child *child, const struct backend_driver *driver,
			      const char *library)
{
	const char *const named[] = { library, NULL };

	child_load(child, library ? named : driver->sonames);
	child_tell(child, "loaded", json_integer(1));
	driver->probe(child);
}

void probe_main(char **words)
{
	struct probe_child child = child_start();
	const struct backend *backend;
	struct error unknown;

	if (!words[0] || !words[1] || !backend_find(words[1], &backend, &unknown) ||
	    !backend->driver)
		_exit(1);
	if (text_equal(words[0], "driver"))
		answer_for_driver(&child, backend->driver, words[2]);
	else if (text_equal(words[0], "loader") && words[2])
		loader_answer_in_child(&child, backend, words[2], words[3]);
	child_finish(&child);
}
