/* Makes, maps and loads the board. */
#include "engine/board.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAYOUT ((uint64_t)sizeof(struct hp_board) << 16 | HP_BOARD_VERSION)

static struct hp_board *map(int descriptor)
{
    struct hp_board *board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_NORESERVE, descriptor, 0);
    if (board == MAP_FAILED)
        hp_die("cannot map %zu MiB of shared address space (see ulimit -v): %s",
               sizeof *board >> 20, strerror(errno));
    return board;
}

struct hp_board *hp_board_create(int *descriptor)
{
    *descriptor = memfd_create("heapproof", MFD_CLOEXEC);
    if (*descriptor < 0 || ftruncate(*descriptor, sizeof(struct hp_board)) != 0)
        hp_die("cannot make shared memory (see ulimit -f and -n): %s", strerror(errno));
    struct hp_board *board = map(*descriptor);
    board->layout = LAYOUT;
    board->settings = HP_DEFAULT_SETTINGS;
    return board;
}

struct hp_board *hp_board_attach(int descriptor)
{
    struct hp_board *board = map(descriptor);
    close(descriptor);
    if (board->layout != LAYOUT)
        hp_die("it was built with another version of heapproof: build it again");
    return board;
}

void hp_board_detach(struct hp_board *board)
{
    munmap(board, sizeof *board);
}

void hp_board_load(struct hp_board *board, const struct hp_trace *trace, bool continues)
{
    if (continues) {
        /* What ends every run, spelt out, so that the journal replays as one trace. */
        board->ops[board->length++] = (struct hp_op){.code = HP_OP_END, .count = 1};
        board->ops[board->length++] = (struct hp_op){.code = HP_OP_FREE_ALL, .count = 1};
        board->ops[board->length++] = (struct hp_op){.code = HP_OP_RESTART, .count = 1};
    }
    board->begin = continues ? board->length : 0;
    board->length = board->begin + trace->length;
    if (trace->length)
        memcpy(board->ops + board->begin, trace->ops, trace->length * sizeof *trace->ops);
    board->abandoned = false;
    board->giants.kind = HP_GIANT_NONE;
    board->verdict.finding.found = false;
    board->verdict.finding.exhibit_count = 0;
}
