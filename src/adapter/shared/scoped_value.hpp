#pragma once

#include <utility>

namespace urpack
{

// Gives a variable a value, to the end of the block.
template <class Value> class scoped_value
{
      public:
	scoped_value(Value &variable, Value value)
	    : variable(variable), before(std::exchange(variable, value))
	{
	}
	scoped_value(const scoped_value &) = delete;
	~scoped_value()
	{
		variable = before;
	}

      private:
	Value &variable, before;
};

} // namespace urpack
