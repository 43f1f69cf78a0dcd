/*
 * The handshake of the adapter with a loader, which asks for one table after another and hands over
 * a pointer into one struct of its own for each. The distances between the pointers are the sizes
 * of its tables. But a loader with no other adapter copies each table at once, so the sizes are
 * needed at the first call: there the guard has the loader ask for all the others.
 *
 * A loader that is linked in exports no function to do that with. Each table is then written as the
 * loader's file predicts, and all are settled at the last call.
 */
#include "adapter/guard/internal.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
	ERROR_INVALID_NULL_POINTER = 48
};

struct handed_table {
	void **slots; /* the loader's; NULL until it asks */
	char shown[GUARD_MOST_SLOTS + 1]; /* see guard_caller_ask() */
	struct guard_layout layout;
	void *functions[GUARD_MOST_SLOTS]; /* as the source lays them out */
};

void *urpack_dispatch[GUARD_ALL_SLOTS];

static struct guard_interface own;
static struct guard_caller host;

static struct {
	enum {
		HANDSHAKE_ASKING, /* the loader hands its tables over because we asked it to */
		HANDSHAKE_OPEN,
		HANDSHAKE_SETTLED,
		HANDSHAKE_DECLINED
	} state;
	struct handed_table tables[GUARD_MOST_TABLES];
	unsigned handed;
	bool predicted; /* what was written before the last call proved right */
	int (*get_adapter)(uint32_t room, void **adapters, uint32_t *count);
	char empty_tables[256];
} handshake;

static void say_unused(const char *reason)
{
	static bool said;

	guard_say(&said, "%s are not available: the adapter is for oneAPI %s, and %s %s",
		  guard_backend.devices, own.release, host.path, reason);
}

/* Only a loader that copied a table before the last call still has this in urAdapterGet's place. */
static int get_adapter_if_predicted(uint32_t room, void **adapters, uint32_t *count)
{
	if (handshake.state == HANDSHAKE_SETTLED && handshake.predicted)
		return handshake.get_adapter(room, adapters, count);
	say_unused("lays its function tables out in an unknown way");
	return guard_get_no_adapter(room, adapters, count);
}

static void *function_for(unsigned index, int source)
{
	const struct guard_table *table = &own.tables[index];
	void *function =
		source == GUARD_NO_SOURCE ? NULL : handshake.tables[index].functions[source];
	bool old = guard_interface_table(&own, "Global");

	/* Both functions have the first slot of their table in every release. */
	if (!function || source != 0)
		return function;
	if (strcmp(table->name, "Platform") == 0)
		return guard_platform_get(function, old, handshake.empty_tables);
	if (strcmp(table->name, old ? "Global" : "Adapter") == 0 &&
	    handshake.state == HANDSHAKE_OPEN) {
		handshake.get_adapter = function;
		return get_adapter_if_predicted;
	}
	return function;
}

/* The distance to the next table that was handed over; 0 when there is none. */
static unsigned room_of(unsigned index)
{
	void **start = handshake.tables[index].slots;
	size_t room = 0;

	for (unsigned i = 0; i < own.count; i++) {
		void **other = handshake.tables[i].slots;

		if (other > start && (!room || (size_t)(other - start) < room))
			room = (size_t)(other - start);
	}
	return room < GUARD_ALL_SLOTS ? (unsigned)room : GUARD_ALL_SLOTS;
}

static unsigned slots_in_reach(unsigned index)
{
	unsigned room = room_of(index), count = handshake.tables[index].layout.count;

	return room && room < count ? room : count;
}

static void write_table(unsigned index, void **slots)
{
	for (unsigned i = 0, count = slots_in_reach(index); i < count; i++)
		slots[i] = function_for(index, handshake.tables[index].layout.sources[i]);
}

static void erase_table(unsigned index)
{
	memset(handshake.tables[index].slots, 0, slots_in_reach(index) * sizeof(void *));
}

static void decline(const char *reason)
{
	say_unused(reason);
	handshake.state = HANDSHAKE_DECLINED;
}

static void begin(unsigned version)
{
	char reason[80];

	memset(handshake.tables, 0, own.count * sizeof(handshake.tables[0]));
	handshake.state = HANDSHAKE_OPEN;
	handshake.handed = 0;
	if (!host.readable) {
		decline("cannot be read");
		return;
	}
	if (!guard_is_same_release(&own, &host.loader)) {
		bool named =
			host.loader.release[0] && strcmp(host.loader.release, own.release) != 0;

		snprintf(reason, sizeof(reason), "is of oneAPI %s", host.loader.release);
		decline(named ? reason : "has the function tables of another release");
		return;
	}
	for (unsigned i = 0; i < own.count && handshake.state == HANDSHAKE_OPEN; i++) {
		struct handed_table *table = &handshake.tables[i];
		bool known = guard_lay_out(&own, &own.tables[i], &host.loader,
					   (struct guard_evidence){ 0 }, &table->layout);

		if (!known && !guard_is_experimental(own.tables[i].name))
			decline("has the functions of another release");
		else if (guard_source_functions[i](version, table->functions) != 0)
			decline("has another version of the interface");
	}
}

/* By the table's size, and where that is not enough, by what the loader showed of it. */
static bool measure(unsigned index, struct guard_layout *layout)
{
	const struct guard_table *table = &own.tables[index];
	struct guard_evidence evidence = { room_of(index), NULL };
	char *shown = handshake.tables[index].shown;

	if (guard_lay_out(&own, table, &host.loader, evidence, layout))
		return true;
	if (!evidence.size || evidence.size > GUARD_MOST_SLOTS ||
	    !guard_is_experimental(table->name))
		return false;
	shown[evidence.size] = '\0';
	evidence.map = shown;
	return guard_lay_out(&own, table, &host.loader, evidence, layout);
}

/* Handles have one dispatch table, so a second loader is served only if it has the first's layout.
 */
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

static void settle(void)
{
	static struct guard_layout layouts[GUARD_MOST_TABLES];
	bool core_fits = true;
	char *empty = handshake.empty_tables;

	handshake.predicted = true;
	empty[0] = '\0';
	for (unsigned i = 0; i < own.count; i++) {
		const char *name = own.tables[i].name;
		size_t used = strlen(empty);

		if (!measure(i, &layouts[i])) {
			core_fits &= guard_is_experimental(name);
			snprintf(empty + used, sizeof(handshake.empty_tables) - used, "%s%s",
				 used ? ", " : "", name);
		}
		handshake.predicted &=
			guard_layouts_agree(&layouts[i], &handshake.tables[i].layout);
	}
	for (unsigned i = 0; i < own.count; i++)
		erase_table(i);
	for (unsigned i = 0; i < own.count; i++)
		handshake.tables[i].layout = layouts[i];
	handshake.state = HANDSHAKE_SETTLED;
	if (!core_fits || !publish_dispatch())
		decline("has function tables of other sizes");
	for (unsigned i = 0; i < own.count; i++) {
		if (handshake.state == HANDSHAKE_DECLINED)
			guard_decline(&host.loader, own.tables[i].name, handshake.tables[i].slots);
		else
			write_table(i, handshake.tables[i].slots);
	}
}

static void ask_for_all_tables(unsigned version)
{
	handshake.state = HANDSHAKE_ASKING;
	for (unsigned i = 0; i < own.count; i++)
		guard_caller_ask(&host, version, own.tables[i].name, handshake.tables[i].shown);
	handshake.state = HANDSHAKE_OPEN;
	if (handshake.handed == own.count)
		settle();
}

static void hand_over(const char *name, unsigned version, void **slots, bool new_loader)
{
	const struct guard_table *table = guard_interface_table(&own, name);
	unsigned index = table ? (unsigned)(table - own.tables) : 0;
	struct handed_table *handed = &handshake.tables[index];

	/* A table at a new place means a loader that starts again. */
	if (new_loader || (handed->slots && handed->slots != slots)) {
		begin(version);
		if (handshake.state == HANDSHAKE_OPEN && host.loader.function_count)
			ask_for_all_tables(version);
	}
	if (handshake.state == HANDSHAKE_DECLINED || !table) {
		guard_decline(&host.loader, name, slots);
		return;
	}
	handshake.handed += !handed->slots;
	handed->slots = slots;
	if (handshake.state != HANDSHAKE_ASKING)
		write_table(index, slots);
	if (handshake.state == HANDSHAKE_OPEN && handshake.handed == own.count)
		settle();
}

int guard_hand_over(const char *name, unsigned version, void **table, const void *address)
{
	/* The loader calls again while it is being asked. */
	static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

	if (!table)
		return ERROR_INVALID_NULL_POINTER;
	pthread_mutex_lock(&lock);
	if (!own.count)
		guard_interface_parse(guard_interface_text, &own);
	hand_over(name, version, table, guard_caller_find(address, &host));
	pthread_mutex_unlock(&lock);
	return 0;
}
