/* The two settings by which libsycl filters the devices that the adapters give it. */
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/doctor/checks/check.h"

/* The names that libsycl knows, whether we build their adapters or not. */
#define BACKEND "(\\*|cuda|hip|opencl|level_zero|native_cpu|offload)"
#define DEVICE "(\\*|cpu|gpu|fpga| *[0-9]+ *)(\\.(\\*|[0-9]+)){0,2}"

enum {
	GPUS_WHEN_UNKNOWN = 64,
	NAME_EXPRESSION_LIMIT = 200
};

struct setting {
	const char *value; /* NULL when it is not set */
	const char *where; /* "" or " in FILE" */
	const char *remedy;
};

/* libsycl reads each of its settings from the environment, else from a file. */
static struct setting sycl_setting(const struct exam *exam, const char *name)
{
	struct pool *pool = exam->pool;
	const char *value = survey_variable(exam->survey, name);
	const char *file = survey_variable(exam->survey, "SYCL_CONFIG_FILE_NAME");

	if (value || !exam->runtime->loader.path)
		return (struct setting){ value, "", text_format(pool, "unset %s", name) };
	if (!file)
		file = path_join(pool, path_parent(pool, exam->runtime->loader.path), "sycl.conf");

	const char *text = text_format(pool, "\n%s", sysroot_text(pool, exam->root, file) ?: "");

	return (struct setting){
		text_capture(pool, text, text_format(pool, "\n%s=([^\r\n#]*[^\r\n# ])", name)),
		text_format(pool, " in %s", file),
		advice_command(exam->pool, "sed -i %s %s", text_format(pool, "/^%s=/d", name), file,
			       NULL),
	};
}

/* One term, such as "opencl:0,1" or "*:gpu", without its '!'. */
static bool term_covers(const struct exam *exam, const char *term, size_t gpu)
{
	struct pool *pool = exam->pool;
	struct names devices = names_split(pool, strchr(term, ':') + 1, ", ");

	if (!text_matches(term, text_format(pool, "^(%s|\\*):", exam->backend->name)))
		return false;
	return names_has(devices, "*") || names_has(devices, "gpu") ||
	       names_has(devices, text_format(pool, "%zu", gpu));
}

static bool is_selected(const struct exam *exam, struct names terms, size_t gpu)
{
	bool any_accepting = false, accepted = false;

	FOR_EACH(term, terms) {
		bool discards = **term == '!', covers = term_covers(exam, *term + discards, gpu);

		if (discards && covers)
			return false;
		any_accepting |= !discards;
		accepted |= covers;
	}
	return accepted || (terms.count && !any_accepting);
}

/* What is wrong with it, or NULL. */
static const char *selector_fault(const struct exam *exam, const char *selector)
{
	const char *name = exam->backend->name;
	const char *discards_by_number = text_format(exam->pool, "^!(%s|\\*):(.*,)?[0-9]", name);
	struct names terms = names_split(exam->pool, text_lower(exam->pool, selector), ";");
	size_t gpus = exam->survey->driver.answer.gpus.count ?: GPUS_WHEN_UNKNOWN;

	FOR_EACH(term, terms) {
		if (!text_matches(*term, "^!?" BACKEND ":" DEVICE "(," DEVICE ")*$"))
			return text_format(
				exam->pool,
				"is malformed; a right one is '%s:*' or '%s:0;opencl:cpu'", name,
				name);
		/* The loader filters first, and takes any number to mean all of a backend. */
		if (text_matches(*term, discards_by_number) && !exam->survey->loader.gpus)
			return text_format(
				exam->pool,
				"discards a GPU by number, for which the loader drops the whole "
				"adapter; name the GPUs to keep, as in '%s:1,2'",
				name);
	}
	for (size_t gpu = 0; gpu < gpus; gpu++)
		if (is_selected(exam, terms, gpu))
			return NULL;
	return text_format(exam->pool, "selects no %s GPU", exam->backend->driver->gpu_vendor);
}

void check_device_selector(const struct exam *exam)
{
	struct setting selector = sycl_setting(exam, "ONEAPI_DEVICE_SELECTOR");
	const char *fault = selector.value ? selector_fault(exam, selector.value) : NULL;

	if (fault)
		exam_fail(exam, selector.remedy, "ONEAPI_DEVICE_SELECTOR='%s'%s %s", selector.value,
			  selector.where, fault);
}

/* Cuts at a separator, except between the {{ and }} of an expression. */
static struct names split_outside_braces(struct pool *pool, const char *text, char separator)
{
	struct names pieces = { 0 };

	for (const char *at = text; *text; at++) {
		if (text_starts(at, "{{"))
			at = strstr(at, "}}") ?: at + strlen(at);
		if (*at && *at != separator)
			continue;
		if (at > text)
			names_add(pool, &pieces, pool_copy(pool, text, (size_t)(at - text)));
		text = *at ? at + 1 : at;
	}
	return pieces;
}

static bool holds_for_any_gpu(const struct exam *exam, const char *condition)
{
	const char *vendor = text_capture(exam->pool, condition, "^DeviceVendorId:(.*)$");

	if (vendor)
		return strcasecmp(vendor, exam->backend->driver->kernel.pci_vendor) == 0;
	if (text_equal(condition, text_format(exam->pool, "BackendName:%s", exam->backend->name)))
		return true;
	return text_matches(
		condition,
		"^(DeviceType:gpu|(DriverVersion|Platform(Name|Version)):\\{\\{.*\\}\\})$");
}

/* An expression that we cannot judge, for its dialect or for want of the fact, counts as met. */
static bool condition_holds(const struct exam *exam, const char *condition)
{
	const struct gpus gpus = exam->survey->driver.answer.gpus;
	const char *name = text_capture(exam->pool, condition, "^DeviceName:\\{\\{(.*)\\}\\}$");

	if (!name)
		return holds_for_any_gpu(exam, condition);
	if (!gpus.count || strlen(name) > NAME_EXPRESSION_LIMIT)
		return true;
	if (!text_matches(name, "^([-A-Za-z0-9 _.|]|\\.[*+])+$"))
		return true;
	FOR_EACH(gpu, gpus)
		if (text_matches(gpu->name, text_format(exam->pool, "^(%s)$", name)))
			return true;
	return false;
}

static bool entry_allows(const struct exam *exam, const char *entry)
{
	struct names conditions = split_outside_braces(exam->pool, entry, ',');

	FOR_EACH(condition, conditions)
		if (!condition_holds(exam, *condition))
			return false;
	return true;
}

void check_device_allowlist(const struct exam *exam)
{
	struct setting list = sycl_setting(exam, "SYCL_DEVICE_ALLOWLIST");
	struct names entries = split_outside_braces(exam->pool, list.value ?: "", '|');

	FOR_EACH(entry, entries)
		if (entry_allows(exam, *entry))
			return;
	if (entries.count)
		exam_fail(exam, list.remedy,
			  "SYCL_DEVICE_ALLOWLIST%s has no entry for this GPU, such as "
			  "BackendName:%s",
			  list.where, exam->backend->name);
}
