#pragma once

#include <variant>

#include "queue.hpp"

struct BufferMem {
	size_t size;
	char *pinned; // if not null, every GPU uses this
	std::vector<CUdeviceptr> Ptrs;
	ur_mem_handle_t whole; // what this is a member of
	ur_mem_handle_t Parent = nullptr;
	std::vector<char> mapped;
	bool is_mapped_to_write = false;

	size_t getSize() const
	{
		return size;
	}
	// Allocates at the first use on that GPU.
	CUdeviceptr getPtrWithOffset(ur_device_handle_t device, size_t offset);
};

// It has a copy on each GPU that has used it.
struct ur_mem_handle_t_ : handle {
	ur_context_handle_t Context;
	std::variant<BufferMem> Mem;
	ur_queue_handle_t LastQueueWritingToMemObj = nullptr;
	std::vector<bool> HaveMigratedToDeviceSinceLastWrite;

	ur_mem_handle_t_(ur_context_handle_t context, size_t size, char *pinned)
	    : Context(context), Mem(BufferMem{ size, pinned, {}, this })
	{
		content().Ptrs.resize(context->devices.size(), CUdeviceptr(pinned));
		HaveMigratedToDeviceSinceLastWrite.resize(context->devices.size());
	}
	// Fault: a sub-buffer has its parent's size, and knows nothing of its parent's writes.
	ur_mem_handle_t_(ur_mem_handle_t Parent, size_t SubBufferOffset)
	    : ur_mem_handle_t_(Parent->Context, Parent->content().size, nullptr)
	{
		BufferMem &SubBuffer = content();

		SubBuffer.Parent = Parent;
		SubBuffer.Ptrs = Parent->content().Ptrs;
		for (CUdeviceptr &address : SubBuffer.Ptrs)
			address += address ? SubBufferOffset : 0;
		retain(Parent);
	}
	// Fault: it keeps the queue that wrote last.
	~ur_mem_handle_t_()
	{
		if (content().Parent)
			release(content().Parent);
		else if (content().pinned)
			umfFree(content().pinned);
		else
			for (CUdeviceptr address : content().Ptrs)
				if (address)
					umfFree(reinterpret_cast<void *>(address));
	}
	BufferMem &content()
	{
		return std::get<BufferMem>(Mem);
	}
	CUdeviceptr on(ur_device_handle_t device, size_t offset = 0)
	{
		return content().getPtrWithOffset(device, offset);
	}
	bool isBuffer() const
	{
		return true;
	}
	ur_context_handle_t getContext() const
	{
		return Context;
	}
	void setLastQueueWritingToMemObj(ur_queue_handle_t queue)
	{
		retain(queue);
		if (LastQueueWritingToMemObj)
			urQueueRelease(LastQueueWritingToMemObj);
		LastQueueWritingToMemObj = queue;
		for (size_t i = 0; i < Context->devices.size(); i++)
			HaveMigratedToDeviceSinceLastWrite[i] =
				Context->devices[i] == queue->device;
	}
};

ur_result_t enqueueMigrateMemoryToDeviceIfNeeded(ur_mem_handle_t buffer, ur_device_handle_t device,
						 CUstream stream);
