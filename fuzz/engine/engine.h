/* A target's process: it joins the command's board or makes its own, and runs traces either in
 * itself or in workers. libFuzzer's entry points and the plain main are both thin over this. */
#ifndef HP_ENGINE_ENGINE_H
#define HP_ENGINE_ENGINE_H

#include "engine/executor.h"
#include "engine/server.h"

struct hp_engine {
    struct hp_executor executor;
    struct hp_board *board;
    bool commanded; /* the `heapproof` command started it, and reads the board */
    struct hp_client client;
    struct hp_counters counters;
};

/* Does not return if the command asked for a server. */
struct hp_engine *hp_engine_start(bool can_fuzz);

/* Runs a trace, on the previous one's heap if its worker is waiting. With `last`, the next gets a
 * new heap. It returns only if nothing that counts was found. */
void hp_engine_run(struct hp_engine *engine, const struct hp_trace *trace, bool last);

#endif
