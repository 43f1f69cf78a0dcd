#include "node/place/change.h"

#include <fcntl.h>
#include <string.h>

#include "lib/base/text.h"
#include "node/place/node_home.h"

static const struct libdir *libdir_of(const struct libdir_change *change)
{
	return change->ownership->libdir;
}

static void publish(const struct libdir_change *change, const char *name)
{
	folder_move(change->workspace, name, &libdir_of(change)->folder, name);
}

static void publish_receipt(const struct libdir_change *change, const struct receipt *receipt)
{
	const struct libdir *libdir = libdir_of(change);

	folder_write(change->workspace, libdir->receipt_name, 0644,
		     text_bytes(receipt_text(libdir->pool, receipt)));
	publish(change, libdir->receipt_name);
	folder_sync(&libdir->folder);
}

/* For a file that this user may not link to, or a file system that has no hard links. */
static void copy_into_workspace(const struct libdir_change *change, const char *name,
				const char *new_name)
{
	AUTO_POOL struct pool scratch = { 0 };
	const struct folder *folder = &libdir_of(change)->folder;
	const char *target = folder_link(folder, name);
	struct bytes content;

	if (target)
		folder_add_link(change->workspace, new_name, target);
	else if (folder_map(&scratch, folder, name, &content))
		folder_write(change->workspace, new_name, folder_stat(folder, name).st_mode & 0777,
			     content);
	else
		folder_fail(folder, "%s/%s is neither a file nor a link; remove it", folder->path,
			    name);
}

/* Gives a file or a link a second name in the libdir, and replaces what had that name. */
static void duplicate(const struct libdir_change *change, const char *name, const char *new_name)
{
	const struct folder *folder = &libdir_of(change)->folder;

	if (folder_stat(folder, name).st_ino == folder_stat(folder, new_name).st_ino ||
	    folder_has_failed(folder))
		return;
	if (linkat(folder->fd, name, change->workspace->fd, new_name, 0) < 0)
		copy_into_workspace(change, name, new_name);
	publish(change, new_name);
}

/* Half-way through setting aside or putting back, our link leads to the foreign file. */
static bool is_ours_or_our_link(const struct ownership *ownership, const char *name)
{
	return ownership_may_replace(ownership, name) ||
	       folder_links_to(&ownership->libdir->folder, name, ownership->wanted.file_name);
}

static void set_foreign_aside(const struct libdir_change *change)
{
	const struct libdir *libdir = libdir_of(change);
	const struct folder *folder = &libdir->folder;
	const char *const names[] = { libdir->link_name, libdir->soname,
				      change->ownership->wanted.file_name };

	for (size_t i = 0; i < COUNT(names); i++) {
		const char *aside = ownership_aside_name(libdir, names[i]);
		/* A link that looks like ours serves the foreign adapter, and comes back with it.
		 */
		bool is_unsaved_link = folder_link(folder, names[i]) && !folder_has(folder, aside);

		if (is_unsaved_link || !is_ours_or_our_link(change->ownership, names[i]))
			duplicate(change, names[i], aside);
	}
}

static struct names names_set_aside(const struct libdir *libdir)
{
	return folder_list(&libdir->folder, ownership_aside_name(libdir, ""));
}

static void put_foreign_back(const struct libdir_change *change)
{
	const struct libdir *libdir = libdir_of(change);
	struct names asides = names_set_aside(libdir);

	/* Backwards, so that each file is there before the link that leads to it. */
	for (size_t i = asides.count; i--;) {
		const char *name = asides.items[i] + strlen(ownership_aside_name(libdir, ""));
		/* With oneAPI gone, the foreign file would have gone too. */
		bool is_wanted =
			folder_has(&libdir->folder, name) || libdir_has_runtime_files(libdir);

		if (is_wanted && text_starts(name, libdir->link_name) &&
		    is_ours_or_our_link(change->ownership, name))
			duplicate(change, asides.items[i], name);
	}
}

/* The files of ours that are there, apart from an intact copy of the wanted adapter. */
static struct receipt_files files_to_replace(const struct ownership *ownership)
{
	const struct receipt *wanted = &ownership->wanted;
	struct pool *pool = ownership->libdir->pool;
	struct receipt_files files = { 0 };
	struct names seen = { 0 };

	FOR_EACH(claim, ownership->claims) {
		const char *sha256 = names_has(seen, claim->name)
					     ? NULL
					     : ownership_hash(ownership, claim->name);
		bool is_wanted = text_equal(claim->name, wanted->file_name) &&
				 text_equal(sha256, wanted->sha256);

		names_add(pool, &seen, claim->name);
		if (sha256 && !is_wanted)
			LIST_ADD(pool, files, { claim->name, sha256 });
	}
	return files;
}

/* A newer build that is to stay only lacks links, so its file is not written again. */
static bool prepare_file(const struct libdir_change *change)
{
	const struct libdir *libdir = libdir_of(change);
	const struct receipt *wanted = &change->ownership->wanted;
	const char *origin = receipt_placer_name(wanted->placed_by);

	if (!text_equal(wanted->version, libdir->run->profile->receipt.version))
		return false;
	if (!placement_payload_is_intact(libdir->run))
		folder_fail(&libdir->folder, "the %s's copy of %s is damaged; get the %s again",
			    origin, wanted->file_name, origin);
	folder_write(change->workspace, wanted->file_name, 0755, libdir->run->payload);
	return true;
}

void change_place(const struct libdir_change *change, bool over_foreign)
{
	const struct libdir *libdir = libdir_of(change);
	const struct unified *unified = change->unified;
	struct receipt receipt = change->ownership->wanted;

	receipt.previous = files_to_replace(change->ownership);
	receipt.unified =
		change->ownership->found.unified ||
		(unified_exists(unified) && !folder_has(&unified->folder, libdir->soname));

	bool has_new_file = prepare_file(change);

	folder_add_link(change->workspace, libdir->soname, receipt.file_name);
	folder_add_link(change->workspace, libdir->link_name, libdir->soname);
	if (over_foreign)
		set_foreign_aside(change);
	/* The installer's oneapi-ur would hide the one that packages keep up to date. */
	if (receipt.placed_by != RECEIPT_BY_INSTALLER)
		node_home_remove(libdir);

	/*
	 * The receipt goes first, so that no file of ours is ever there unclaimed. The names by
	 * which the next run knows a foreign adapter go last.
	 */
	publish_receipt(change, &receipt);
	if (over_foreign || !folder_has(&libdir->folder, libdir->link_name))
		publish(change, libdir->link_name);
	if (has_new_file)
		publish(change, receipt.file_name);
	publish(change, libdir->soname);
	folder_sync(&libdir->folder);

	unified_add_links(unified, receipt.file_name);
	FOR_EACH(file, receipt.previous)
		if (!text_equal(file->name, receipt.file_name))
			folder_remove(&libdir->folder, file->name);
	unified_remove_dangling_links(unified);
	if (receipt.previous.count) {
		receipt.previous = (struct receipt_files){ 0 };
		publish_receipt(change, &receipt);
	}
}

/* A link that still leads somewhere now serves another adapter. */
static void remove_if_dangling(const struct ownership *ownership, const char *name)
{
	const struct folder *folder = &ownership->libdir->folder;

	if (ownership_may_replace(ownership, name) && !folder_resolves(folder, name))
		folder_remove(folder, name);
}

void change_withdraw(const struct libdir_change *change)
{
	const struct ownership *ownership = change->ownership;
	const struct libdir *libdir = ownership->libdir;
	const struct folder *folder = &libdir->folder;
	struct names asides = names_set_aside(libdir);

	if (ownership->found.unified && ownership_may_replace(ownership, libdir->soname))
		unified_remove_links(change->unified);
	put_foreign_back(change);
	FOR_EACH(claim, ownership->claims)
		if (ownership_hash(ownership, claim->name) &&
		    !folder_has(folder, ownership_aside_name(libdir, claim->name)))
			folder_remove(folder, claim->name);
	remove_if_dangling(ownership, libdir->soname);
	remove_if_dangling(ownership, libdir->link_name);
	/* A wheel has no such link, so this one is ours. */
	if (ownership_wheel(ownership) &&
	    folder_links_to(folder, libdir->link_name, libdir->soname))
		folder_remove(folder, libdir->link_name);
	unified_remove_dangling_links(change->unified);
	node_home_remove(libdir);
	folder_remove(folder, libdir->receipt_name);
	FOR_EACH(aside, asides)
		folder_remove(folder, *aside);
}

void change_hand_over(const struct libdir_change *change)
{
	struct receipt receipt = change->ownership->found;

	receipt.version = NULL;
	publish_receipt(change, &receipt);
}
