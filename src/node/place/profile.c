#include "node/place/profile.h"

#include <string.h>

#include "lib/base/text.h"

static void add_value(struct buffer *text, const char *key, const char *value)
{
	if (value)
		buffer_format(text, "%s=%s\n", key, value);
}

static void add_values(struct buffer *text, const char *key, struct names values)
{
	FOR_EACH(value, values)
		add_value(text, key, *value);
}

const char *profile_text(struct pool *pool, const struct profile *profile)
{
	struct buffer text = { .pool = pool };

	buffer_format(&text, "%s", receipt_text(pool, &profile->receipt));
	add_value(&text, "backend", profile->backend->name);
	add_value(&text, "arch", profile->arch->name);
	add_value(&text, "stem", profile->stem);
	add_values(&text, "root", profile->roots);
	add_values(&text, "unavailable", profile->unavailable);
	add_values(&text, "table", profile->tables);
	add_value(&text, "guarded", profile->guarded ? "1" : NULL);
	add_value(&text, "loader_maker", profile->loader_maker);
	add_value(&text, "verified", profile->verified ? "1" : NULL);
	add_value(&text, "umf_soname", profile->umf_soname);
	add_value(&text, "umf_version", profile->umf_version);
	add_value(&text, "glibc", profile->glibc);
	add_values(&text, "tree_file", profile->tree_files);
	return buffer_text(&text);
}

static struct names values_of(struct pool *pool, struct names lines, const char *key)
{
	const char *start = text_format(pool, "%s=", key);
	struct names values = { 0 };

	FOR_EACH(line, lines)
		if (text_starts(*line, start))
			names_add(pool, &values, *line + strlen(start));
	return values;
}

static const char *only_value(struct pool *pool, struct names lines, const char *key)
{
	struct names values = values_of(pool, lines, key);

	return values.count ? values.items[0] : NULL;
}

bool profile_read(struct pool *pool, const char *text, struct profile *profile)
{
	struct names lines = names_split(pool, text, "\n");
	struct error unknown;

	*profile = (struct profile){
		.arch = arch_named(only_value(pool, lines, "arch") ?: ""),
		.stem = only_value(pool, lines, "stem"),
		.roots = values_of(pool, lines, "root"),
		.unavailable = values_of(pool, lines, "unavailable"),
		.tables = values_of(pool, lines, "table"),
		.guarded = only_value(pool, lines, "guarded") != NULL,
		.loader_maker = only_value(pool, lines, "loader_maker"),
		.verified = only_value(pool, lines, "verified") != NULL,
		.umf_soname = only_value(pool, lines, "umf_soname"),
		.umf_version = only_value(pool, lines, "umf_version"),
		.glibc = only_value(pool, lines, "glibc"),
		.tree_files = values_of(pool, lines, "tree_file"),
	};
	return profile->arch && receipt_read(pool, text, &profile->receipt) &&
	       backend_find(only_value(pool, lines, "backend") ?: "", &profile->backend, &unknown);
}
