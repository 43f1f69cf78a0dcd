// The source gives a linked program none of what libsycl told it about the inputs.
#pragma once

namespace urpack::program_link
{

template <class Program> void inherit_metadata(Program &linked, const Program &input)
{
	auto inherit = [&](auto table) {
		(linked.*table).insert((input.*table).begin(), (input.*table).end());
	};

	inherit(&Program::GlobalIDMD);
	inherit(&Program::KernelReqdWorkGroupSizeMD);
	inherit(&Program::KernelReqdSubGroupSizeMD);
	inherit(&Program::KernelMaxWorkGroupSizeMD);
	inherit(&Program::KernelMaxLinearWorkGroupSizeMD);
}

} // namespace urpack::program_link
