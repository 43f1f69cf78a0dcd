#include "urpack/model/distribution.h"

#include "lib/base/text.h"

/*
 * No version is above what mayeut/pep600_compliance measured in the distribution's container image,
 * where openSUSE Leap stands for SLES. Updates raise SLES 15's libstdc++; its rows stay below that.
 */
static const struct distribution table[] = {
	{ "RHEL 8", "rhel8", "dnf", "2.28", "3.4.25" },
	{ "Debian 11", "debian11", "apt", "2.31", "3.4.28" },
	{ "Ubuntu 20.04", "ubuntu20.04", "apt", "2.31", "3.4.28" },
	{ "SLES 15 SP5", "sles15sp5", "zypper", "2.31", "3.4.30" },
	{ "RHEL 9", "rhel9", "dnf", "2.34", "3.4.29" },
	{ "Ubuntu 22.04", "ubuntu22.04", "apt", "2.35", "3.4.30" },
	{ "Debian 12", "debian12", "apt", "2.36", "3.4.30" },
	{ "SLES 15 SP6", "sles15sp6", "zypper", "2.38", "3.4.32" },
	{ "openSUSE Leap 15.6", "opensuse15.6", "zypper", "2.38", "3.4.32" },
	{ "RHEL 10", "rhel10", "dnf", "2.39", "3.4.33" },
	{ "Ubuntu 24.04", "ubuntu24.04", "apt", "2.39", "3.4.33" },
	{ "SLES 16", "sles16", "zypper", "2.40", "3.4.34" },
	{ "openSUSE Leap 16.0", "opensuse16.0", "zypper", "2.40", "3.4.34" },
	{ "Debian 13", "debian13", "apt", "2.41", "3.4.33" },
	{ "Fedora 43", "fedora43", "dnf", "2.42", "3.4.34" },
	{ "Fedora 44", "fedora44", "dnf", "2.43", "3.4.35" },
	{ "Ubuntu 26.04", "ubuntu26.04", "apt", "2.43", "3.4.35" },
};

const struct distribution_list distributions = { table, COUNT(table) };

static bool meets(const char *offered, const char *floor)
{
	return !floor || version_compare(offered, floor) >= 0;
}

bool distribution_runs(const struct distribution *distribution, const char *glibc,
		       const char *glibcxx)
{
	return meets(distribution->glibc, glibc) && meets(distribution->glibcxx, glibcxx);
}

struct names distributions_left_out(struct pool *pool, const char *glibc, const char *glibcxx)
{
	struct names names = { 0 };

	FOR_EACH(distribution, distributions)
		if (!distribution_runs(distribution, glibc, glibcxx))
			names_add(pool, &names, distribution->name);
	return names;
}
