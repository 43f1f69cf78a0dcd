/* Fixes that several checks give. Each is a command where one command does it. */
#pragma once

#include "lib/host/advice.h"
#include "node/doctor/checks/check.h"

/* The name of the package for a runtime's release; NULL where there can be none. */
const char *remedy_package_name(struct pool *pool, const struct survey *survey,
				const struct runtime *runtime);

/* The runtime's installed package, if it has a sync command; else NULL. */
const struct adapter_package *remedy_package(const struct exam *exam,
					     const struct runtime *runtime);

/* Gets an adapter to a runtime that has none. */
const char *remedy_install(const struct exam *exam, const struct runtime *runtime);

/* Gets the examined runtime a sound adapter in place of the one that it loads. */
const char *remedy_replace(const struct exam *exam);

/* Builds an adapter that asks little of the machine. */
const char *remedy_rebuild(const struct exam *exam);

/* Has programs load this driver library in place of the one that they find. */
const char *remedy_prefer_driver(const struct exam *exam, const char *working);
