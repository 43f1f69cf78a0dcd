// Several nodes of a graph in the place of one that the source asks for.
#pragma once

#include "adapter/shared/driver.hpp"

namespace urpack
{

// The first node follows `after`, each other follows the one before, and *last ends up as the last.
template <class Node, class Graph> class graph_chain
{
      public:
	graph_chain(Node *last, Graph graph, const Node *after, size_t count)
	    : last(last), graph(graph), after(after), count(count)
	{
	}

	// `add` is the driver's function for that kind of node.
	template <class Add, class... Arguments>
	driver::result append(Add add, Arguments... arguments)
	{
		driver::result result = previous ? add(last, graph, &previous, 1, arguments...)
						 : add(last, graph, after, count, arguments...);

		if (result == driver::success)
			previous = *last;
		return result;
	}

      private:
	Node *last, previous = nullptr;
	Graph graph;
	const Node *after;
	size_t count;
};

} // namespace urpack
