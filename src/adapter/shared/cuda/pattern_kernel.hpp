// The kernel that writes a pattern, and how it is launched. The driver compiles it at its first
// use.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <numeric>

namespace urpack::pattern
{

constexpr size_t longest_period = 1024;

// A thread writes one aligned piece of 16 bytes in a row, and then each piece that lies a whole
// grid further on. The launch makes that stride a multiple of the period, so they are all the same.
constexpr char kernel_text[] = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry urpack_fill(.param .u64 to, .param .u64 pitch, .param .u64 width,
	.param .u64 height, .param .u32 period, .param .align 4 .b8 bytes[1044])
{
	.reg .pred %done, %whole, %inside;
	.reg .u32 %a, %b, %c, %period, %offset, %phase, %shift, %i, %word<5>;
	.reg .u64 %to, %pitch, %width, %height, %bytes, %row, %rows, %stride, %first;
	.reg .u64 %start, %end, %at, %next, %from, %x, %y;

	ld.param.u64 %to, [to];
	ld.param.u64 %pitch, [pitch];
	ld.param.u64 %width, [width];
	ld.param.u64 %height, [height];
	ld.param.u32 %period, [period];
	mov.u64 %bytes, bytes;

	mov.u32 %a, %ctaid.x;
	mov.u32 %b, %ntid.x;
	mov.u32 %c, %tid.x;
	mad.lo.u32 %offset, %a, %b, %c;
	shl.b32 %offset, %offset, 4;
	cvt.u64.u32 %first, %offset;
	mov.u32 %a, %nctaid.x;
	mul.wide.u32 %stride, %a, %b;
	shl.b64 %stride, %stride, 4;

	mov.u32 %a, %ctaid.y;
	mov.u32 %b, %ntid.y;
	mov.u32 %c, %tid.y;
	mad.lo.u32 %a, %a, %b, %c;
	cvt.u64.u32 %row, %a;
	mov.u32 %a, %nctaid.y;
	mul.wide.u32 %rows, %a, %b;
ROW:
	setp.ge.u64 %done, %row, %height;
	@%done ret;
	mad.lo.u64 %start, %row, %pitch, %to;
	add.u64 %end, %start, %width;
	add.u64 %row, %row, %rows;
	and.b64 %at, %start, -16;
	add.u64 %at, %at, %first;

	// Where in the pattern the piece begins. Adding 16 periods keeps that above zero.
	cvt.u32.u64 %a, %start;
	and.b32 %a, %a, 15;
	mad.lo.u32 %phase, %period, 16, %offset;
	sub.u32 %phase, %phase, %a;
	rem.u32 %phase, %phase, %period;

	// Its 16 bytes, out of five aligned words.
	and.b32 %a, %phase, -4;
	cvt.u64.u32 %from, %a;
	add.u64 %from, %from, %bytes;
	ld.param.u32 %word0, [%from];
	ld.param.u32 %word1, [%from+4];
	ld.param.u32 %word2, [%from+8];
	ld.param.u32 %word3, [%from+12];
	ld.param.u32 %word4, [%from+16];
	shl.b32 %shift, %phase, 3;
	shf.r.wrap.b32 %word0, %word0, %word1, %shift;
	shf.r.wrap.b32 %word1, %word1, %word2, %shift;
	shf.r.wrap.b32 %word2, %word2, %word3, %shift;
	shf.r.wrap.b32 %word3, %word3, %word4, %shift;
PIECE:
	setp.ge.u64 %done, %at, %end;
	@%done bra ROW;
	add.u64 %next, %at, 16;
	setp.ge.u64 %whole, %at, %start;
	setp.le.and.u64 %whole, %next, %end, %whole;
	@!%whole bra EDGE;
	st.global.v4.u32 [%at], {%word0, %word1, %word2, %word3};
	add.u64 %at, %at, %stride;
	bra PIECE;

	// A piece at either end of a row, byte by byte.
EDGE:
	max.u64 %x, %at, %start;
	min.u64 %next, %next, %end;
	cvt.u64.u32 %from, %phase;
	add.u64 %from, %from, %bytes;
BYTE:
	sub.u64 %y, %x, %at;
	add.u64 %y, %y, %from;
	ld.param.u8 %a, [%y];
	st.global.u8 [%x], %a;
	add.u64 %x, %x, 1;
	setp.lt.u64 %inside, %x, %next;
	@%inside bra BYTE;
	add.u64 %at, %at, %stride;
	bra PIECE;
}
)";

inline std::atomic<bool> kernel_was_loaded;

inline bool kernel_is_ready(size_t period)
{
	return period <= longest_period && kernel_was_loaded.load(std::memory_order_relaxed);
}

// That of the current context. It is null where the driver has no PTX compiler, or it is turned
// off. It is never unloaded, because a graph may hold it.
inline CUfunction load_kernel()
{
	static std::mutex lock;
	static auto &kernels = *new std::map<CUcontext, CUfunction>;
	std::lock_guard<std::mutex> hold(lock);
	CUcontext context = nullptr;
	CUmodule module;

	cuCtxGetCurrent(&context);

	auto [entry, is_new] = kernels.emplace(context, nullptr);

	if (is_new && cuModuleLoadData(&module, kernel_text) == CUDA_SUCCESS &&
	    cuModuleGetFunction(&entry->second, module, "urpack_fill") == CUDA_SUCCESS)
		kernel_was_loaded = true;
	return entry->second;
}

inline size_t divide_up(size_t number, size_t divisor)
{
	return (number + divisor - 1) / divisor;
}

struct kernel_launch {
	static constexpr unsigned threads = 256;
	static constexpr size_t most_blocks = 8192;

	area where;
	unsigned period;
	unsigned char bytes[longest_period + 20];
	unsigned block_x = 1, block_y, grid_x, grid_y;
	void *arguments[6] = {
		&where.to, &where.pitch, &where.width, &where.height, &period, bytes
	};

	explicit kernel_launch(const request &job) : where(job.where), period(job.period)
	{
		bool aligned = (uintptr_t(where.to) | where.pitch) % 16 == 0;
		size_t pieces = divide_up(where.width, 16) + !aligned;

		for (size_t i = 0; i < period + 20; i++)
			bytes[i] = i < period ? job.bytes[i] : bytes[i - period];
		while (block_x < threads && block_x < pieces)
			block_x *= 2;
		block_y = threads / block_x;

		size_t step = period / std::gcd(period, 16 * threads);
		size_t blocks = divide_up(pieces, block_x);

		grid_x = blocks <= most_blocks ? blocks : divide_up(most_blocks, step) * step;
		grid_y = std::min(divide_up(where.height, block_y), divide_up(most_blocks, grid_x));
	}
};

} // namespace urpack::pattern
