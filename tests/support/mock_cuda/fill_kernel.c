/* What the adapter's fill kernel does. Any program may run it, so the mock brings it along. */
#include <string.h>

#include "parts.h"

struct fill_job {
	char *to;
	size_t size, pitch, period, stride, rows;
	unsigned char bytes[1044];
};

/* As on a GPU, each thread works its 16 bytes out once, and writes them a whole grid apart. */
static void fill_row(const struct fill_job *job, char *row)
{
	size_t start = (size_t)row % 16, end = start + job->size;

	for (size_t offset = 0; offset < job->stride && offset < end; offset += 16) {
		size_t phase = (16 * job->period + offset - start) % job->period;

		for (size_t at = offset; at < end; at += job->stride) {
			size_t from = at < start ? start : at;

			memcpy(row + (from - start), job->bytes + phase + (from - at),
			       (at + 16 < end ? at + 16 : end) - from);
		}
	}
}

static void run_fill(void *data)
{
	const struct fill_job *job = data;

	for (size_t row = 0; row < job->rows; row++)
		fill_row(job, job->to + row * job->pitch);
}

void mock_fill_kernel(const struct mock_launch *launch)
{
	void *const *given = launch->arguments;
	struct fill_job job = { .to = *(char **)given[0],
				.size = *(size_t *)given[1],
				.period = *(unsigned *)given[2],
				.pitch = *(size_t *)given[4],
				.stride = 16UL * launch->grid[0] * launch->block[0],
				.rows = launch->grid[1] };

	memcpy(job.bytes, given[3], sizeof(job.bytes));
	if (launch->stream)
		mock_defer(launch->stream, run_fill, &job, sizeof(job));
	else
		run_fill(&job);
}
