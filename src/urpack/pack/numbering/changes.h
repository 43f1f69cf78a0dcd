/* What a changelog says of a new release, and its date. Results live in the pool. */
#pragma once

#include "urpack/model/artifact.h"
#include "urpack/pack/numbering/record.h"

/* The first second of the day of this version of urpack. */
time_t changes_urpack_day(void);

/* A time in UTC, as strftime() formats it. */
const char *changes_date(struct pool *pool, time_t time, const char *format);

/*
 * Fills the record's notes, facts, changes, date and time; its other fields are already set.
 * `previous` is the release before it, and `epoch` is SOURCE_DATE_EPOCH; either may be NULL.
 */
void changes_describe(struct pool *pool, const struct artifact *artifact,
		      const struct release_record *previous, const time_t *epoch,
		      struct release_record *record);
