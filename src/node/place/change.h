/*
 * The changes to a libdir, each made with the lock held. After each step the loader finds a whole
 * adapter or none, and the next run can carry on.
 */
#pragma once

#include "node/place/ownership.h"
#include "node/place/unified.h"

struct libdir_change {
	const struct ownership *ownership;
	const struct unified *unified;
	const struct folder *workspace;
};

/* Puts the wanted adapter in place. With `over_foreign`, another adapter is set aside first. */
void change_place(const struct libdir_change *change, bool over_foreign);

/* Takes out all that is ours, and puts back what was set aside. */
void change_withdraw(const struct libdir_change *change);

/* Drops the version from the receipt, so that any build of the package may replace the adapter. */
void change_hand_over(const struct libdir_change *change);
