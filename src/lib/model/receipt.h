/*
 * The receipt beside a placed adapter says whose it is. src/hooks/core/receipt.sh reads and
 * writes the same format on nodes.
 */
#pragma once

#include "lib/model/backend.h"

/* A word that is safe in a command that root is told to run. */
#define RECEIPT_WORD "[A-Za-z0-9][-A-Za-z0-9.+_~]{0,199}"

enum receipt_placer {
	RECEIPT_BY_HOOK, /* a package's hook, or its sync command */
	RECEIPT_BY_INSTALLER,
	RECEIPT_BY_OWNING_PACKAGE
};

/* Once read, each string matches RECEIPT_WORD or is NULL. */
struct receipt {
	const char *package;
	enum receipt_placer placed_by;
	const char *oneapi_version;
	const char *file_name;
	const char *sha256;
};

/* ".oneapi-ur-cuda.receipt" */
const char *receipt_file_name(struct pool *pool, const struct backend *backend);

/* False for NULL, for a damaged receipt and for one of a later format. */
bool receipt_read(struct pool *pool, const char *text, struct receipt *receipt);

/* Every string must be set, and be one word. */
const char *receipt_text(struct pool *pool, const struct receipt *receipt);
