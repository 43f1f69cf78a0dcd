/* Graphs. A launch takes the newest node first wherever it may, so a missing edge shows as old
 * data. */
#include <stdlib.h>
#include <string.h>

#include "parts.h"

struct node {
	enum {
		EMPTY,
		COPY,
		MEMSET,
		RECORD,
		WAIT,
		CHILD
	} kind;
	union {
		struct copy_3d copy;
		struct memset_2d set;
		struct event *event;
		struct graph *child;
	};
	struct node *older, **dependencies;
	size_t dependency_count;
	long last_launch;
};

/* Never freed, so an executable graph and a child can be the graph itself. */
struct graph {
	struct node *newest;
};

static int launch_graph(struct graph *graph, struct stream *stream);

static int launch_node(struct node *node, long launch, struct stream *stream)
{
	if (node->last_launch == launch)
		return 0;
	node->last_launch = launch;
	for (size_t i = node->dependency_count; i--;) {
		int error = launch_node(node->dependencies[i], launch, stream);

		if (error)
			return error;
	}
	switch (node->kind) {
	case COPY:
		return cuMemcpy3DAsync_v2(&node->copy, stream);
	case MEMSET:
		return mock_memset(&node->set, stream);
	case RECORD:
		return cuEventRecord(node->event, stream);
	case WAIT:
		return cuStreamWaitEvent(stream, node->event, 0);
	case CHILD:
		return launch_graph(node->child, stream);
	default:
		return 0;
	}
}

static int launch_graph(struct graph *graph, struct stream *stream)
{
	static long launches;
	long launch = ++launches;
	int error = 0;

	for (struct node *node = graph->newest; node && !error; node = node->older)
		error = launch_node(node, launch, stream);
	return error;
}

int cuGraphLaunch(struct graph *graph, struct stream *stream)
{
	LOCKED;

	REQUIRE_CONTEXT(mock_stream_device(stream));
	return launch_graph(graph, stream);
}

int cuGraphCreate(struct graph **graph, unsigned flags)
{
	*graph = calloc(1, sizeof(**graph));
	mock_counters[MOCK_GRAPHS]++;
	return 0;
}

int cuGraphInstantiateWithFlags(struct graph **executable, struct graph *graph, long long flags)
{
	REQUIRE_CONTEXT(mock_current_device());
	*executable = graph;
	mock_counters[MOCK_GRAPHS]++;
	return 0;
}

int cuGraphDestroy(struct graph *graph)
{
	mock_counters[MOCK_GRAPHS]--;
	return 0;
}
ALSO_NAMED(cuGraphExecDestroy, cuGraphDestroy);

/* How every call that adds a node begins. */
#define NEW_NODE struct node **node, struct graph *graph, struct node **dependencies, size_t count
#define ADD(...) add(node, graph, dependencies, count, (struct node){ __VA_ARGS__ })

static int add(NEW_NODE, struct node content)
{
	content.older = graph->newest;
	content.dependencies = calloc(count + 1, sizeof(*dependencies));
	content.dependency_count = count;
	for (size_t i = 0; i < count; i++)
		content.dependencies[i] = dependencies[i];
	*node = graph->newest = memcpy(malloc(sizeof(content)), &content, sizeof(content));
	return 0;
}

int cuGraphAddEmptyNode(NEW_NODE)
{
	return ADD(EMPTY);
}

int cuGraphAddMemcpyNode(NEW_NODE, const struct copy_3d *copy, void *context)
{
	if (mock_device_of(context) < 0)
		return INVALID_CONTEXT;
	if (!copy->width || !copy->height || !copy->depth)
		return INVALID_VALUE;
	return mock_check_copy(copy) ?: ADD(COPY, .copy = *copy);
}

int cuGraphAddMemsetNode(NEW_NODE, const struct memset_2d *set, void *context)
{
	if (mock_device_of(context) < 0)
		return INVALID_CONTEXT;
	if (!set->width || !set->height)
		return INVALID_VALUE;
	return mock_check_memset(set) ?: ADD(MEMSET, .set = *set);
}

int cuGraphAddKernelNode_v2(NEW_NODE, const struct kernel_node *kernel)
{
	return mock_show_launch(kernel, NULL) ?: ADD(EMPTY);
}

int cuGraphAddEventRecordNode(NEW_NODE, struct event *event)
{
	return ADD(RECORD, .event = event);
}

int cuGraphAddEventWaitNode(NEW_NODE, struct event *event)
{
	return ADD(WAIT, .event = event);
}

int cuGraphAddChildGraphNode(NEW_NODE, struct graph *child)
{
	return ADD(CHILD, .child = child);
}

int cuGraphExecKernelNodeSetParams_v2(struct graph *graph, struct node *node,
				      const struct kernel_node *kernel)
{
	return mock_show_launch(kernel, NULL);
}
