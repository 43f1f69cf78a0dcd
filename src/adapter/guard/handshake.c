/*
 * The handshake of the adapter with a loader, which asks for one table after another and passes a
 * pointer into one struct of its own for each. The distances between the pointers are the sizes of
 * its tables. But a loader with no other adapter copies each table at once, so the sizes are needed
 * at the first call: there the guard has the loader ask for all the others.
 *
 * A loader that is linked into libsycl exports no function to do that with. Each table is then
 * written as the interface predicts, and all are settled at the last call.
 */
#include "adapter/guard/internal.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
	ERROR_INVALID_NULL_POINTER = 48
};

struct loader_table {
	void **slots; /* the loader's; NULL until it asks */
	char shown[GUARD_MOST_SLOTS + 1]; /* see guard_caller_ask() */
	struct guard_layout layout;
	void *functions[GUARD_MOST_SLOTS]; /* as the source lays them out */
};

void *urpack_dispatch[GUARD_ALL_SLOTS];

static struct guard_interface own;

static struct {
	enum {
		HANDSHAKE_ASKING, /* the loader asks for its tables because we made it */
		HANDSHAKE_OPEN,
		HANDSHAKE_SETTLED,
		HANDSHAKE_DECLINED
	} state;
	struct guard_caller caller;
	struct loader_table tables[GUARD_MOST_TABLES];
	unsigned asked; /* for how many of the tables */
	bool predicted; /* what was written before the last call proved right */
	guard_adapter_get *get_adapter;
	void *hidden; /* the adapter to which a declined loader is handed over, or NULL */
	char empty_tables[256];
	const struct guard_table *last_filled;
} handshake;

static void parse_interface(void)
{
	guard_interface_parse(guard_interface_text, &own);
}

static void parse_interface_once(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, parse_interface);
}

/* Only a loader that copied a table before the last call still has this in urAdapterGet's place. */
static int get_adapter_if_predicted(uint32_t capacity, void **adapters, uint32_t *count)
{
	if (handshake.predicted)
		return handshake.get_adapter(capacity, adapters, count);
	guard_say_misfit(own.release, handshake.caller.path,
			 "lays its function tables out in an unknown way");
	return guard_get_no_adapter(capacity, adapters, count);
}

/* In every release urPlatformGet and urAdapterGet come first, and urAdapterRelease second. */
static void *function_for(unsigned index, int source)
{
	const char *name = own.tables[index].name;
	void **functions = handshake.tables[index].functions;

	if (source == GUARD_NO_SOURCE)
		return NULL;
	if (source != 0 || !functions[0])
		return functions[source];

	bool before_2025_3 = guard_interface_table(&own, "Global");

	if (strcmp(name, "Platform") == 0)
		return guard_wrap_platform_get(functions[0], before_2025_3, handshake.empty_tables);
	if (strcmp(name, before_2025_3 ? "Global" : "Adapter") != 0)
		return functions[0];
	handshake.get_adapter = guard_wrap_adapter_get(functions[0], functions[1]);
	return handshake.state == HANDSHAKE_OPEN ? get_adapter_if_predicted : handshake.get_adapter;
}

/* The distance to the next table that the loader has asked for; 0 when there is none. */
static unsigned measured_size(unsigned index)
{
	void **start = handshake.tables[index].slots;
	size_t size = 0;

	for (unsigned i = 0; i < own.count; i++) {
		void **other = handshake.tables[i].slots;

		if (other > start && (!size || (size_t)(other - start) < size))
			size = (size_t)(other - start);
	}
	return size < GUARD_ALL_SLOTS ? (unsigned)size : GUARD_ALL_SLOTS;
}

static unsigned writable_slots(unsigned index)
{
	unsigned size = measured_size(index), count = handshake.tables[index].layout.count;

	return size && size < count ? size : count;
}

static void write_table(unsigned index, void **slots)
{
	for (unsigned i = 0, count = writable_slots(index); i < count; i++)
		slots[i] = function_for(index, handshake.tables[index].layout.sources[i]);
}

static void erase_table(unsigned index)
{
	memset(handshake.tables[index].slots, 0, writable_slots(index) * sizeof(void *));
}

static void decline(const char *reason)
{
	guard_say_misfit(own.release, handshake.caller.path, reason);
	handshake.state = HANDSHAKE_DECLINED;
}

static void decline_other_release(const void *address)
{
	const char *release = handshake.caller.loader.release;
	char reason[80];

	snprintf(reason, sizeof(reason), "is of oneAPI %s", release);
	handshake.hidden = guard_find_hidden(&handshake.caller, address);
	if (handshake.hidden)
		handshake.state = HANDSHAKE_DECLINED;
	else if (release[0] && strcmp(release, own.release) != 0)
		decline(reason);
	else
		decline("has the function tables of another release");
}

/* Takes the source's functions, and lays them out as well as can be done with no sizes. */
static void predict(unsigned version)
{
	handshake.state = HANDSHAKE_OPEN;
	handshake.predicted = false;
	for (unsigned i = 0; i < own.count && handshake.state == HANDSHAKE_OPEN; i++) {
		struct loader_table *table = &handshake.tables[i];
		bool known = guard_lay_out(&own, &own.tables[i], &handshake.caller.loader,
					   (struct guard_evidence){ 0 }, &table->layout);

		if (!known && !guard_is_experimental(own.tables[i].name))
			decline("has the functions of another release");
		else if (guard_source_functions[i](version, table->functions) != 0)
			decline("has another version of the interface");
	}
}

/* By the table's size, and where that is not enough, by what the loader showed of it. */
static bool lay_out_measured(unsigned index, struct guard_layout *layout)
{
	const struct guard_table *table = &own.tables[index];
	struct guard_evidence evidence = { measured_size(index), NULL };
	char *shown = handshake.tables[index].shown;

	if (guard_lay_out(&own, table, &handshake.caller.loader, evidence, layout))
		return true;
	if (!evidence.size || evidence.size > GUARD_MOST_SLOTS ||
	    !guard_is_experimental(table->name))
		return false;
	shown[evidence.size] = '\0';
	evidence.map = shown;
	return guard_lay_out(&own, table, &handshake.caller.loader, evidence, layout);
}

/* All handles share one dispatch table, so a second loader must have the layout of the first. */
static bool publish_dispatch(void)
{
	static void *draft[GUARD_ALL_SLOTS];
	static bool published;
	void **first = handshake.tables[0].slots;

	memset(draft, 0, sizeof(draft));
	for (unsigned i = 0; i < own.count; i++) {
		ptrdiff_t offset = handshake.tables[i].slots - first;

		if (offset < 0 || offset + handshake.tables[i].layout.count > GUARD_ALL_SLOTS)
			return false;
		write_table(i, draft + offset);
	}
	if (published)
		return memcmp(draft, urpack_dispatch, sizeof(draft)) == 0;
	memcpy(urpack_dispatch, draft, sizeof(draft));
	published = true;
	return true;
}

static void note_empty_table(const char *name)
{
	size_t used = strlen(handshake.empty_tables);

	snprintf(handshake.empty_tables + used, sizeof(handshake.empty_tables) - used, "%s%s",
		 used ? ", " : "", name);
}

/* Now that all sizes are known, writes every table for good, or declines. */
static void settle(void)
{
	static struct guard_layout layouts[GUARD_MOST_TABLES];
	bool usable = true, predicted = true;

	handshake.empty_tables[0] = '\0';
	for (unsigned i = 0; i < own.count; i++) {
		if (!lay_out_measured(i, &layouts[i])) {
			usable &= !guard_is_essential(&own.tables[i]);
			note_empty_table(own.tables[i].name);
		}
		predicted &= guard_layouts_agree(&layouts[i], &handshake.tables[i].layout);
	}
	for (unsigned i = 0; i < own.count; i++) {
		erase_table(i);
		handshake.tables[i].layout = layouts[i];
	}
	handshake.state = HANDSHAKE_SETTLED;
	if (usable && publish_dispatch())
		handshake.predicted = predicted;
	else
		decline("has function tables of other sizes");
	for (unsigned i = 0; i < own.count; i++) {
		void **slots = handshake.tables[i].slots;

		if (handshake.state == HANDSHAKE_DECLINED)
			guard_decline(&handshake.caller.loader, own.tables[i].name, slots);
		else
			write_table(i, slots);
	}
}

static void ask_for_all_tables(unsigned version)
{
	handshake.state = HANDSHAKE_ASKING;
	for (unsigned i = 0; i < own.count; i++)
		guard_caller_ask(&handshake.caller, version, own.tables[i].name,
				 handshake.tables[i].shown);
	handshake.state = HANDSHAKE_OPEN;
	if (handshake.asked == own.count)
		settle();
}

static void begin(unsigned version, const void *address)
{
	memset(handshake.tables, 0, own.count * sizeof(handshake.tables[0]));
	handshake.asked = 0;
	handshake.hidden = NULL;
	guard_caller_read(address, &handshake.caller);
	if (guard_is_same_release(&own, &handshake.caller.loader))
		predict(version);
	else
		decline_other_release(address);
	if (handshake.state == HANDSHAKE_OPEN && handshake.caller.loader.function_count)
		ask_for_all_tables(version);
}

static int give_result(unsigned version, void **table)
{
	(void)version;
	return table ? 0 : ERROR_INVALID_NULL_POINTER;
}

static guard_table_function *fill_table(const char *name, unsigned version, void **slots,
					const void *address)
{
	const struct guard_table *table = guard_interface_table(&own, name);
	unsigned index = table ? (unsigned)(table - own.tables) : 0;
	struct loader_table *theirs = &handshake.tables[index];
	bool same_loader =
		handshake.caller.object && handshake.caller.object == guard_object_at(address);
	bool moved = table && theirs->slots && theirs->slots != slots;

	/*
	 * A loader that opened this file by two names asks for each table twice in a row, and only
	 * the first name is served. Otherwise a table at a new place means that it starts again.
	 */
	if (same_loader && moved && table == handshake.last_filled) {
		guard_decline(&handshake.caller.loader, name, slots);
		return give_result;
	}
	if (moved || !same_loader)
		begin(version, address);
	handshake.last_filled = table;
	if (handshake.hidden)
		return guard_table_function_of(handshake.hidden, name) ?: give_result;
	if (handshake.state == HANDSHAKE_DECLINED || !table) {
		guard_decline(&handshake.caller.loader, name, slots);
		return give_result;
	}
	handshake.asked += !theirs->slots;
	theirs->slots = slots;
	if (handshake.state != HANDSHAKE_ASKING)
		write_table(index, slots);
	if (handshake.state == HANDSHAKE_OPEN && handshake.asked == own.count)
		settle();
	return give_result;
}

guard_table_function *guard_fill_table(const char *name, unsigned version, void **table,
				       const void *address)
{
	/* The loader calls again while it is being asked. */
	static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

	if (!table)
		return give_result;
	parse_interface_once();
	pthread_mutex_lock(&lock);

	guard_table_function *finish = fill_table(name, version, table, address);

	pthread_mutex_unlock(&lock);
	return finish;
}

/* It takes no lock, because the guard that asks holds its own. */
int urpack_is_for_loader(const void *address)
{
	struct guard_caller caller;

	parse_interface_once();
	guard_caller_read(address, &caller);
	return guard_is_same_release(&own, &caller.loader);
}
