/* As FIPS 180-4 defines it, and with the names that it uses. */
#include "lib/base/sha256.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "lib/base/text.h"

enum {
	BLOCK_SIZE = 64,
	ROUNDS = 64
};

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

static void schedule_words(const unsigned char *block, uint32_t words[ROUNDS])
{
	memcpy(words, block, BLOCK_SIZE);
	for (size_t i = 0; i < 16; i++)
		words[i] = be32toh(words[i]);
	for (size_t i = 16; i < ROUNDS; i++) {
		uint32_t early = words[i - 15], late = words[i - 2];

		words[i] = words[i - 16] + words[i - 7];
		words[i] += rotate(early, 7) ^ rotate(early, 18) ^ early >> 3;
		words[i] += rotate(late, 17) ^ rotate(late, 19) ^ late >> 10;
	}
}

static void add_block(uint32_t state[8], const unsigned char *block)
{
	uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
	uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
	uint32_t words[ROUNDS];

	schedule_words(block, words);
	for (size_t i = 0; i < ROUNDS; i++) {
		uint32_t choice = (e & f) ^ (~e & g), majority = (a & b) ^ (a & c) ^ (b & c);
		uint32_t sigma0 = rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22);
		uint32_t sigma1 = rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25);
		uint32_t sum = h + sigma1 + choice + round_constants[i] + words[i];

		h = g;
		g = f;
		f = e;
		e = d + sum;
		d = c;
		c = b;
		b = a;
		a = sum + sigma0 + majority;
	}

	const uint32_t result[] = { a, b, c, d, e, f, g, h };

	for (size_t i = 0; i < COUNT(result); i++)
		state[i] += result[i];
}

const char *sha256_hex(struct pool *pool, struct bytes content)
{
	uint32_t state[] = { 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
			     0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19 };
	size_t rest = content.size % BLOCK_SIZE, whole = content.size - rest;
	uint64_t bits = htobe64((uint64_t)content.size * 8);
	unsigned char tail[2 * BLOCK_SIZE] = { 0 };
	size_t tail_size = rest + sizeof(bits) < BLOCK_SIZE ? BLOCK_SIZE : sizeof(tail);
	const unsigned char *data = content.data;
	struct buffer hex = { .pool = pool };

	for (size_t offset = 0; offset < whole; offset += BLOCK_SIZE)
		add_block(state, data + offset);
	if (rest)
		memcpy(tail, data + whole, rest);
	tail[rest] = 0x80;
	memcpy(tail + tail_size - sizeof(bits), &bits, sizeof(bits));
	for (size_t offset = 0; offset < tail_size; offset += BLOCK_SIZE)
		add_block(state, tail + offset);
	for (size_t i = 0; i < COUNT(state); i++)
		buffer_format(&hex, "%08x", state[i]);
	return buffer_text(&hex);
}
