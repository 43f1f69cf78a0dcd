/* Decides what a libdir needs, carries that out, and reports it in one line. */
#pragma once

#include "node/place/decision.h"

/* Decides without the lock, and so needs no write access. */
struct decision reconcile_look(const struct unified *unified, const struct libdir_request *request);

/* Carries out a decision that was taken with `workspace` open. */
void reconcile_carry_out(const struct decision *decision, const struct unified *unified,
			 const struct folder *workspace);

/* Decides, and takes the lock if there is anything to change or to clear up. */
struct decision reconcile_apply(const struct unified *unified,
				const struct libdir_request *request);

/* `suffix` ends the line that says "removed from LIBDIR". */
void reconcile_report_withdrawal(const struct decision *decision, const char *suffix);

/* Says that a newer build stays in `directory`. */
void reconcile_report_newer(const struct decision *decision, const char *directory);

/* `data` is NULL, or points to a struct decision that is filled in. */
libdir_visitor reconcile_sync;
libdir_visitor reconcile_status;

/* Takes the adapter out of all the roots, and says so. False if that failed anywhere. */
bool reconcile_remove(struct placement *run, struct names roots);
