/* Are the driver's libraries there, whole, of the right version, and the first that are found? */
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "node/doctor/checks/remedy.h"
#include "node/doctor/survey/driver_search.h"

static const char *add_directory_of(const struct exam *exam, const char *file)
{
	struct names directories = { 0 };

	names_add(exam->pool, &directories, path_parent(exam->pool, file));
	return advice_append_directories(exam->pool, exam->shell, directories);
}

void check_driver_path(const struct exam *exam)
{
	const struct driver_facts *driver = &exam->survey->driver;

	if (driver->library)
		return;

	struct names found = driver_search_places(exam->pool, exam->runtime, driver->soname);

	if (found.count)
		exam_fail(exam, add_directory_of(exam, found.items[0]),
			  "%s's library is %s, where the dynamic linker does not look",
			  exam->backend->driver->title, found.items[0]);
}

void check_driver_version(const struct exam *exam)
{
	const struct backend_driver *kind = exam->backend->driver;
	const struct driver_facts *driver = &exam->survey->driver;

	if (driver->library ||
	    driver_search_places(exam->pool, exam->runtime, driver->soname).count)
		return;
	for (const char *const *soname = kind->sonames; *soname; soname++) {
		struct names found = driver_search_all(exam->pool, exam->runtime, *soname);

		if (!found.count)
			continue;

		const char *wanted = text_capture(exam->pool, driver->soname, "([^.]*)$");

		exam_fail(exam,
			  text_format(exam->pool, "install %s %s as well, or %s", kind->title,
				      wanted, kind->advice.build_older),
			  "the adapter is for %s %s (%s), but this machine has %s %s (%s)",
			  kind->title, wanted, driver->soname, kind->title,
			  text_capture(exam->pool, *soname, "([^.]*)$"), found.items[0]);
		return;
	}
}

void check_driver_incomplete(const struct exam *exam)
{
	const struct backend_driver *kind = exam->backend->driver;
	const struct driver_facts *driver = &exam->survey->driver;

	if (!driver->library)
		return;
	FOR_EACH(library, exam->runtime->chain) {
		if (library->path || !backend_is_driver_library(exam->backend, library->name))
			continue;

		struct names found = driver_search_places(exam->pool, exam->runtime, library->name);

		exam_fail(exam,
			  found.count ? add_directory_of(exam, found.items[0])
				      : kind->advice.complete,
			  "%s has %s but no %s, which the adapter needs too", kind->title,
			  driver->soname, library->name);
	}
}

void check_driver_shadowed(const struct exam *exam)
{
	const struct driver_facts *driver = &exam->survey->driver;
	const struct experiments *tried = &exam->survey->experiments;

	if (!tried->working_driver || findings_failed(*exam->findings))
		return;
	exam_fail(exam, remedy_prefer_driver(exam, tried->working_driver),
		  "%s %s, and is found before %s, which sees %zu", driver->library,
		  driver->answer.end.mishap ?: "sees no GPU", tried->working_driver, tried->gpus);
}
