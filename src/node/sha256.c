/* SHA-256 as FIPS 180-4 gives it, since no crypto library is on every node under one name. */
#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "lib/base/digest.h"
#include "lib/base/text.h"

enum {
	BLOCK = 64,
	ROUNDS = 64,
	WORDS = 8
};

struct sha256 {
	uint32_t state[WORDS];
	unsigned char block[BLOCK];
	uint64_t size;
};

static const uint32_t initial_state[WORDS] = { 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
					       0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19 };

static const uint32_t round_constants[ROUNDS] = {
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
	0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
	0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
	0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
	0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
	0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
	0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
	0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
	0xc67178f2
};

static uint32_t rotate(uint32_t word, unsigned bits)
{
	return word >> bits | word << (32 - bits);
}

static void expand(const unsigned char *block, uint32_t *schedule)
{
	memcpy(schedule, block, BLOCK);
	for (size_t i = 0; i < 16; i++)
		schedule[i] = be32toh(schedule[i]);
	for (size_t i = 16; i < ROUNDS; i++) {
		uint32_t early = schedule[i - 15], late = schedule[i - 2];

		schedule[i] = schedule[i - 16] + schedule[i - 7] +
			      (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) +
			      (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
	}
}

static void take_block(struct sha256 *hash)
{
	uint32_t schedule[ROUNDS], work[WORDS];

	expand(hash->block, schedule);
	memcpy(work, hash->state, sizeof(work));
	for (size_t i = 0; i < ROUNDS; i++) {
		uint32_t a = work[0], e = work[4];
		uint32_t choice = (e & work[5]) ^ (~e & work[6]);
		uint32_t majority = (a & work[1]) ^ (a & work[2]) ^ (work[1] & work[2]);
		uint32_t sum = work[7] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + choice +
			       round_constants[i] + schedule[i];

		memmove(work + 1, work, sizeof(work) - sizeof(*work));
		work[4] += sum;
		work[0] = sum + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + majority;
	}
	for (size_t i = 0; i < WORDS; i++)
		hash->state[i] += work[i];
}

bool digest_setup(struct error *err)
{
	(void)err;
	return true;
}

struct digest *digest_begin(struct pool *pool)
{
	struct digest *digest = pool_alloc(pool, sizeof(*digest));
	struct sha256 *hash = pool_alloc(pool, sizeof(*hash));

	digest->context = hash;
	memcpy(hash->state, initial_state, sizeof(initial_state));
	return digest;
}

void digest_add(struct digest *digest, const void *data, size_t size)
{
	const unsigned char *bytes = data;
	struct sha256 *hash = digest->context;

	for (size_t i = 0; i < size; i++) {
		hash->block[hash->size++ % BLOCK] = bytes[i];
		if (hash->size % BLOCK == 0)
			take_block(hash);
	}
}

const char *digest_end(struct pool *pool, struct digest *digest)
{
	const struct sha256 *hash = digest->context;
	uint64_t bits = htobe64(hash->size * 8);
	struct buffer hex = { .pool = pool };

	digest_add(digest, "\x80", 1);
	while (hash->size % BLOCK != BLOCK - sizeof(bits))
		digest_add(digest, "", 1);
	digest_add(digest, &bits, sizeof(bits));
	for (size_t i = 0; i < WORDS; i++)
		buffer_format(&hex, "%08x", hash->state[i]);
	return buffer_text(&hex);
}
