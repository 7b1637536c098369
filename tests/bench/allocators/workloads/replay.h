/* The workload that replays the calls of a real program. */
#ifndef HEAPPROOF_BENCH_REPLAY_H
#define HEAPPROOF_BENCH_REPLAY_H

#include "subject.h"

/* Reads `struct call`s from standard input. */
static void replay(struct run *run)
{
    size_t count = 0;
    const struct call *calls = read_calls(run, &count);
    size_t slot_count = 1;
    size_t blocks = 0;
    for (size_t i = 0; i < count; i++) {
        slot_count = calls[i].slot < slot_count ? slot_count : calls[i].slot + 1;
        blocks += calls[i].size != 0 ? 1 : 0;
    }
    struct slot *slots = new_slots(run, slot_count);
    subject_start(slot_count * run->mean_size);

    start_clock(run);
    for (size_t i = 0; i < count; i++) {
        if (calls[i].size != 0)
            fill_slot(&slots[calls[i].slot], calls[i].size);
        else
            empty_slot(&slots[calls[i].slot]);
    }
    stop_clock(run, blocks);
}

#endif
