/* The driver: its libraries, how it starts, and the GPUs on the PCI bus. */
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>

#include "lib/base/path.h"
#include "lib/base/program.h"
#include "lib/base/text.h"
#include "node/doctor/checks/check.h"

/* In a rootless container, each group of the host that is not mapped shows as this one. */
enum {
	UNMAPPED_GROUP = 65534
};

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
			  driver_of(exam->backend)->title, found.items[0]);
}

void check_driver_version(const struct exam *exam)
{
	const struct backend_driver *kind = driver_of(exam->backend);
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
	const struct backend_driver *kind = driver_of(exam->backend);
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
		  driver->answer.end.failure ?: "sees no GPU", tried->working_driver, tried->gpus);
}

static struct driver_exam for_backend(const struct exam *exam)
{
	return (struct driver_exam){
		.pool = exam->pool,
		.check = exam->check,
		.findings = exam->findings,
		.root = exam->root,
		.driver = &exam->survey->driver,
		.shell = exam->shell,
		.linker = &exam->runtime->linker,
		.chain = &exam->runtime->chain,
		.umf = runtime_umf(exam->runtime),
		.guarded = exam->runtime->interface.guard,
	};
}

static void run_backend_checks(const struct exam *exam, const struct driver_check *checks)
{
	struct driver_exam theirs = for_backend(exam);

	for (const struct driver_check *check = checks; check && check->name; check++) {
		theirs.check = check->name;
		check->run(&theirs);
	}
}

void check_backend_first(const struct exam *exam)
{
	run_backend_checks(exam, driver_of(exam->backend)->first_checks);
}

void check_backend_last(const struct exam *exam)
{
	run_backend_checks(exam, driver_of(exam->backend)->last_checks);
}

void check_probe_start(const struct exam *exam)
{
	const struct probe_end *end = &exam->survey->driver.answer.end;

	if (!end->started && end->failure)
		exam_fail(
			exam, text_format(exam->pool, "%s doctor --static", program_name),
			"%s could not start itself to ask the driver, for which it needs /proc and "
			"a library path that it can run with: %s",
			program_name, end->messages);
}

void check_driver_crash(const struct exam *exam)
{
	const struct backend_driver *kind = driver_of(exam->backend);
	const struct driver_facts *driver = &exam->survey->driver;
	const struct probe_end *end = &driver->answer.end;

	if (end->started && end->failure)
		exam_fail(exam, kind->advice.inspect, "%s (%s) %s%s%s", kind->title,
			  driver->library ?: driver->soname, end->failure,
			  *end->messages ? ": " : "", end->messages);
	else if (driver->library && driver->answer.load_error)
		exam_fail(exam, kind->advice.reinstall, "%s does not load: %s", driver->library,
			  driver->answer.load_error);
}

void check_driver_start(const struct exam *exam)
{
	const struct experiments *tried = &exam->survey->experiments;
	struct driver_exam theirs = for_backend(exam);
	struct findings explained = { 0 };

	if (!exam->survey->driver.answer.error || tried->hiding.count || tried->interfering.count)
		return;
	if (!tried->working_driver) {
		driver_of(exam->backend)->explain_error(&theirs);
		return;
	}
	if (findings_failed(*exam->findings))
		return;
	/* Another copy of the library works, so no reboot is needed. */
	theirs.findings = &explained;
	driver_of(exam->backend)->explain_error(&theirs);
	FOR_EACH(finding, explained)
		exam_fail(exam, remedy_prefer_driver(exam, tried->working_driver),
			  "%s; %s works, but is found after %s", finding->cause,
			  tried->working_driver, exam->survey->driver.library);
}

/* The usual fix is to join the device file's group, unless that is root's. */
static const char *gain_access(const struct exam *exam, const char *device)
{
	const mode_t read_and_write = S_IRGRP | S_IWGRP;
	struct stat info = { 0 };

	if (stat(device, &info) == 0 && info.st_gid == UNMAPPED_GROUP)
		return "on the host, join the group of that file; then start the container so that "
		       "it keeps your groups, as with 'podman run --group-add keep-groups'";
	if (info.st_gid == 0 || (info.st_mode & read_and_write) != read_and_write)
		return advice_command(exam->pool, "chmod a+rw %s", device, NULL);

	const struct group *group = getgrgid(info.st_gid);
	const struct passwd *user = getpwuid(getuid());

	/* A container has the host's numbers, and often no names for them. */
	if (!group || !user)
		return text_format(exam->pool,
				   "run with the group %u; start a container with --group-add %u",
				   info.st_gid, info.st_gid);
	return advice_command(exam->pool, "usermod -aG %s %s # as root; then log in again",
			      group->gr_name, user->pw_name, NULL);
}

void check_device_files(const struct exam *exam)
{
	const struct driver_facts *driver = &exam->survey->driver;
	const struct names denied = driver->kernel.denied_devices;

	if (denied.count && driver->answer.loaded && !driver->answer.gpus.count)
		exam_fail(exam, gain_access(exam, denied.items[0]), "this user may not open %s",
			  names_join(exam->pool, denied, ", "));
}

void check_no_driver(const struct exam *exam)
{
	const struct backend_driver *kind = driver_of(exam->backend);
	const struct driver_facts *driver = &exam->survey->driver;

	if (!exam->survey->request.live || driver->library || driver->answer.loaded)
		return;
	if (driver->answer.end.failure || findings_have(*exam->findings, "driver-path") ||
	    findings_have(*exam->findings, "driver-version"))
		return;
	if (driver->kernel.pci_gpus || driver->kernel.has_control_device)
		exam_warn(
			exam,
			driver->kernel.module_loaded ? kind->advice.pass_in : kind->advice.install,
			"this machine has an %s GPU, but no %s", kind->gpu_vendor, driver->soname);
	else
		exam_note(exam, NULL,
			  "this machine has no %s GPU and no driver, like a login node or an image "
			  "build",
			  kind->gpu_vendor);
}

static bool started_with_no_gpu(const struct driver_answer *answer)
{
	if (!answer->loaded || answer->end.failure || answer->load_error || answer->error)
		return false;
	return !answer->gpus.count;
}

void check_no_gpu(const struct exam *exam)
{
	const struct backend_driver *kind = driver_of(exam->backend);
	const struct kernel *kernel = &exam->survey->driver.kernel;

	if (!started_with_no_gpu(&exam->survey->driver.answer) || kernel->denied_devices.count ||
	    findings_have(*exam->findings, "open-module"))
		return;
	if (!kernel->pci_gpus)
		exam_note(exam, NULL, "%s is installed, but this machine has no %s GPU",
			  kind->title, kind->gpu_vendor);
	else if (kernel->other_driver)
		exam_warn(exam, "keep that module off the GPU in /etc/modprobe.d, and reboot",
			  "the kernel module %s holds the GPU in place of %s", kernel->other_driver,
			  kind->kernel.module);
	else if (!kernel->module_loaded)
		exam_warn(
			exam, text_format(exam->pool, "modprobe %s", kind->kernel.module),
			"the %s kernel module is not loaded; it may not be built for this kernel, "
			"or not signed for Secure Boot",
			kind->kernel.module);
	else
		exam_warn(exam, kind->advice.list,
			  "%s shows none of the %u GPUs on the PCI bus: %s", kind->title,
			  kernel->pci_gpus, kind->advice.why_unlisted);
}
