/* bl_pool_split and bl_pool_sum on the graph's threads, if those have started and are idle; for objects,
 * which have no context. The work must not use the graph. It must be brief, as a kernel that starts meanwhile
 * gets one thread. */
#pragma once

#include "base/pool.h"

void bl_graph_split(size_t count, size_t grain, bl_range_fn *work, void *user);
void bl_graph_sum(bl_sum *out, size_t count, size_t least, bl_term_fn *term, void *user);
