/* Clauses and sets of locations that several of the pool's contracts share. */

/* clang-format off */

/* What every call that hands cells to the caller promises. They start at cell g_block. */
#define HANDS_OUT(start, count) \
    ensures in_bounds:    (count) != 0 ==> in_chunk(g_block, count) && start == g_map.at[g_block]; \
    ensures no_overlap:   \let first = g_block; \let n = count; not_live{Pre}(first, n); \
    ensures nothing_lost: gained{Pre, Post}(g_block, count)

/* What every call that takes cells from the caller promises. */
#define TAKES_IN(count) \
    ensures no_longer_live: not_live(g_block, count); \
    ensures nothing_lost:   gained{Post, Pre}(g_block, count)

/* One clause for each part of the books, so that each is a goal of its own. */
#define BOOKS(keyword) \
    keyword runs_shaped:        runs_shaped; \
    keyword runs_whole:         runs_whole; \
    keyword no_overlap_runs:    runs_own; \
    keyword lists_shaped:       lists_shaped; \
    keyword no_overlap_lists:   lists_own; \
    keyword nothing_lost_cells: all_found

#define MIRRORS(bitmap, base) mirrors((bitmap)->words, base, (bitmap)->grains)

#define WORDS(words, grains) ((words) + (0 .. ((grains) - 1) / 64))
#define G_LIST(k) g_length[k], g_list[k], g_rank
#define G_RUNS(k) g_next[k], g_end[k], g_blocks[k]

/* What filing the reserve's scraps may change. */
#define SETTLING \
    lists->head[1 .. HP_CLASSES], lists->room[1 .. HP_CLASSES], lists->next[HP_RESERVE], \
    \at(lists->next[HP_RESERVE], Pre)[0 .. \at(left(HP_RESERVE), Pre) - 1].link, \
    G_LIST(1 .. HP_CLASSES), g_next[HP_RESERVE], g_blocks[HP_RESERVE], g_owner, g_block
