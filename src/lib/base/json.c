#include "lib/base/json.h"

#include <stdlib.h>

#include "lib/base/text.h"

static void drop_json(void *value)
{
	json_decref(value);
}

json_t *json_keep(struct pool *pool, json_t *value)
{
	pool_defer(pool, drop_json, value);
	return value;
}

json_t *json_text(const char *text)
{
	AUTO_POOL struct pool pool = { 0 };
	json_t *value = text ? json_string(text) : json_null();

	if (value || !text)
		return value;

	char *ascii = text_copy(&pool, text);

	for (char *at = ascii; *at; at++)
		if (*at & 0x80)
			*at = '?';
	return json_string(ascii);
}

json_t *json_names(struct names names)
{
	json_t *array = json_array();

	FOR_EACH(name, names)
		json_array_append_new(array, json_text(*name));
	return array;
}

const char *json_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

struct names json_get_names(struct pool *pool, const json_t *object, const char *key)
{
	struct names names = { 0 };
	json_t *item;
	size_t index;

	json_array_foreach(json_object_get(object, key), index, item)
		if (json_is_string(item))
			names_add(pool, &names, json_string_value(item));
	return names;
}

const char *json_format(struct pool *pool, const json_t *value)
{
	char *text = json_dumps(value, JSON_INDENT(2) | JSON_ENCODE_ANY);

	if (!text)
		abort();
	pool_defer(pool, free, text);
	return text_format(pool, "%s\n", text);
}

void json_print(json_t *value)
{
	AUTO_POOL struct pool pool = { 0 };

	fputs(json_format(&pool, json_keep(&pool, value)), stdout);
}
