#include "node/place/front/front.h"

#include <getopt.h>
#include <stdarg.h>
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/oneapi/places.h"

bool front_refuse(const struct placement *run, const char *format, ...)
{
	char message[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	return placement_fail(run, "%s; see --help", message);
}

bool front_refuse_option(const struct placement *run, int option, char **words)
{
	if (option == ':')
		return front_refuse(run, "%s needs a directory", words[optind - 1]);
	if (option == '?' && optopt > ' ' && optopt <= '~' && !text_starts(words[optind - 1], "--"))
		return front_refuse(run, "unknown argument '-%c'", optopt);
	return front_refuse(run, "unknown argument '%s'", words[optind - 1]);
}

bool front_directory(const struct placement *run, const char *base, const char **directory)
{
	*directory = optarg[0] == '/' ? optarg : path_join(run->pool, base, optarg);
	if (!optarg[0])
		return front_refuse(run, "the name of a directory is empty");
	if (strchr(*directory, '\n'))
		return front_refuse(run, "a directory has a line break in its name");
	return true;
}

struct names front_usual_roots(const struct placement *run)
{
	struct names places = oneapi_places(run->pool, NULL, run->profile->roots), roots = { 0 },
		     listed;

	/* Only for its warnings, as the places include those roots. */
	placement_listed_roots(run, &listed);
	FOR_EACH(place, places)
		if (!strchr(*place, '\n'))
			names_add_once(run->pool, &roots, path_absolute(run->pool, *place));
	return roots;
}
