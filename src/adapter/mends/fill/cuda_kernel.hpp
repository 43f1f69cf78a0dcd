// The kernel that writes a pattern, and how it is loaded and launched.
#pragma once

#include <atomic>
#include <mutex>
#include <numeric>

#include "adapter/shared/cuda/gpus.hpp"

namespace urpack::fill
{

constexpr size_t longest_period = 1024;

// A thread writes one aligned piece of 16 bytes, and then each piece that lies a whole grid
// further on. The launch makes that stride a multiple of the period, so they are all the same.
// The grid's second dimension counts rows.
constexpr char kernel_text[] = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry urpack_fill(.param .u64 to, .param .u64 size, .param .u32 period,
	.param .align 4 .b8 bytes[1044], .param .u64 pitch)
{
	.reg .pred %done, %whole, %inside;
	.reg .u32 %a, %b, %c, %period, %offset, %phase, %shift, %word<5>;
	.reg .u64 %start, %end, %bytes, %stride, %first, %at, %next, %from, %x, %y;

	ld.param.u64 %start, [to];
	ld.param.u64 %x, [pitch];
	mov.u32 %a, %ctaid.y;
	cvt.u64.u32 %y, %a;
	mad.lo.u64 %start, %x, %y, %start;
	ld.param.u64 %end, [size];
	add.u64 %end, %end, %start;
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
	@%done ret;
	add.u64 %next, %at, 16;
	setp.ge.u64 %whole, %at, %start;
	setp.le.and.u64 %whole, %next, %end, %whole;
	@!%whole bra EDGE;
	st.global.v4.u32 [%at], {%word0, %word1, %word2, %word3};
	add.u64 %at, %at, %stride;
	bra PIECE;

	// A piece at either end, byte by byte.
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

struct loaded_kernel {
	std::once_flag once;
	// Null until it is loaded, and where the driver compiles no PTX. It is never unloaded,
	// because a graph may hold it.
	std::atomic<CUfunction> function{};
};

inline std::atomic<bool> kernel_was_loaded;

inline loaded_kernel &kernel_on(CUdevice device)
{
	static auto *all = new loaded_kernel[gpus::count()];

	return all[device];
}

inline bool kernel_is_ready(size_t period)
{
	return period <= longest_period && kernel_was_loaded.load(std::memory_order_relaxed);
}

// The GPU's context is current.
inline void load_kernel(CUdevice device)
{
	loaded_kernel &kernel = kernel_on(device);

	std::call_once(kernel.once, [&] {
		CUmodule module;
		CUfunction function;

		if (cuModuleLoadData(&module, kernel_text) ||
		    cuModuleGetFunction(&function, module, "urpack_fill"))
			return;
		kernel.function = function;
		kernel_was_loaded = true;
	});
}

// Loading waits for every kernel that runs on the GPU, so a fill must never do it. It is done when
// the GPU starts. If the program has started it through CUDA, kernels may be running by then, and
// it is done with the first SYCL kernel, whose own loading waits for them anyway.
inline void load_kernel_early()
{
	gpus::on_first_use = load_kernel;
	WRAP(Kernel.pfnCreate, [](auto original, auto... arguments) {
		CUdevice device;

		check(original(arguments...));
		if (cuCtxGetDevice(&device) == CUDA_SUCCESS)
			load_kernel(device);
		return UR_RESULT_SUCCESS;
	});
}

inline size_t divide_up(size_t number, size_t divisor)
{
	return (number + divisor - 1) / divisor;
}

struct kernel_launch {
	static constexpr unsigned threads = 256;
	static constexpr size_t most_blocks = 8192;

	char *to;
	size_t size, pitch;
	unsigned period, blocks, rows;
	unsigned char bytes[longest_period + 20];
	void *arguments[5] = { &to, &size, &period, bytes, &pitch };

	explicit kernel_launch(const request &job)
	    : to(job.to), size(job.size), pitch(job.pitch), period(job.period), rows(job.rows)
	{
		// A row may start anywhere in its first piece.
		size_t needed = divide_up(15 + size, 16 * threads);
		size_t step = period / std::gcd(period, 16 * threads);

		for (size_t i = 0; i < period + 20; i++)
			bytes[i] = i < period ? job.bytes[i] : bytes[i - period];
		blocks = needed <= most_blocks ? needed : divide_up(most_blocks, step) * step;
	}
};

} // namespace urpack::fill
