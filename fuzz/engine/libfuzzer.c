/* The entry points that libFuzzer, and engines that imitate it, call. */
#include "engine/schedule.h"
#include "trace/binary.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other_data,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed);

__attribute__((used, aligned(8),
               section("__libfuzzer_extra_counters"))) static uint8_t features[HP_FEATURES];

static struct hp_engine *engine;
static struct hp_schedule schedule;
static struct hp_trace trace;
static struct hp_trace other;

/* A text trace is an input too. libFuzzer may have cut it short, so its last line may be dropped. */
static bool read_text(struct hp_trace *into, const uint8_t *data, size_t size)
{
    struct hp_mistake mistake;
    for (int attempt = 0; attempt < 2 && size > 0; attempt++) {
        hp_trace_clear(into);
        char *text = hp_need(strndup((const char *)data, size));
        if (hp_text_parse(into, (struct hp_bytes){text, size}, &mistake))
            return true;
        const uint8_t *last_line = memrchr(data, '\n', size);
        size = last_line ? (size_t)(last_line - data) : 0;
    }
    hp_trace_clear(into);
    return false;
}

static void read_input(struct hp_trace *into, const uint8_t *data, size_t size)
{
    if (!hp_text_recognise(data, size) || !read_text(into, data, size))
        hp_binary_decode(into, data, size);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc;
    (void)argv;
    engine = hp_engine_start(true);
    if (engine->board->description.in_process && !engine->board->settings.no_feedback)
        engine->executor.feedback.features = (struct hp_features *)features;
    return 0;
}

static void note_reached(uint8_t *restrict reached, const uint8_t *restrict counters, size_t count)
{
    for (size_t i = 0; i < count; i++)
        reached[i] |= counters[i];
}

static void collect_feedback(struct hp_board *board)
{
    if (!board->description.in_process && !board->settings.no_feedback) {
        memcpy(features, board->features, sizeof features);
        memset(board->features, 0, sizeof features);
        hp_contents_copy(engine->counters.start, board->coverage, engine->counters.size);
    }
    features[0] = 1;
    note_reached(board->reached,
                 board->description.in_process ? engine->counters.start : board->coverage,
                 engine->counters.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hp_board *board = engine->board;
    if (board->stop)
        _exit(HP_EXIT_CLEAN);
    read_input(&trace, data, size);
    board->verdict.tally.inputs++;
    /* The command has run a stored soak already, and the journal has no place for one midway. */
    for (size_t i = 0; engine->commanded && i < trace.length; i++)
        if (trace.ops[i].code == HP_OP_SOAK)
            trace.ops[i].code = HP_OP_END;
    /* Without the command there is no journal to save, so each input must fail alone. */
    if (engine->commanded)
        hp_schedule_run(&schedule, engine, &trace);
    else
        hp_engine_run(engine, &trace, true);
    collect_feedback(board);
    board->lessons.heap_is_new = !board->description.in_process && !engine->client.has_worker;
    return 0;
}

/* libFuzzer takes 0 for a failed mutation. */
static size_t write_output(uint8_t *out, size_t room)
{
    if (trace.length == 0)
        hp_trace_push(&trace, (struct hp_op){.count = 1});
    return hp_binary_encode(&trace, out, room);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const struct hp_lessons none;
    const struct hp_board *board = engine->board;
    const bool blind = board->settings.no_feedback;
    read_input(&trace, data, size);
    hp_mutate(&trace, &board->description.repertoire, blind ? &none : &board->lessons, seed, blind);
    return write_output(data, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other_data,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed)
{
    /* libFuzzer asks for this every other time, which is far more than it is worth. */
    if (seed % 8 != 0 || engine->board->settings.no_feedback)
        return 0;
    read_input(&trace, data, size);
    read_input(&other, other_data, other_size);
    return hp_cross(&trace, &other, seed) ? write_output(out, room) : 0;
}
