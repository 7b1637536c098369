
#insert enums

static const struct step {
    enum call call;
#if BULK
    unsigned name; /* which holds the blocks afterwards */
#else
    unsigned block;
#endif
    size_t size, alignment;
#if FACTOR
    size_t factor; /* of `size` */
#endif
#if DRAW
    uint64_t spread, seed; /* sizes are drawn from `size` to `size + spread` */
#endif
#if BULK
    enum pick pick; /* which blocks of the name `from` are taken */
    unsigned from;
#endif
#if BULK || REFUSE || REPEAT
    uint64_t count;
#endif
#if REFUSE
    uint64_t after; /* so many requests to the system succeed first */
#endif
#if REPEAT
    size_t body; /* how many steps are repeated */
#endif
#if THREADS
    unsigned thread;
#endif
} trace[] = {
#insert steps
};
static const struct step *volatile now = trace;

#define BROKEN(property, format, ...)                                                  \
    (fprintf(stderr, "%s broken at step %td: " format "\n", property, now - trace + 1, \
             __VA_ARGS__),                                                             \
     _exit(1))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

struct block {
    unsigned char *start;
    size_t size, usable;
    uint64_t key; /* of its contents */
#if SAMPLED
    size_t stride; /* between the samples of a block that is not filled whole, or 0 */
#endif
#if FREE_SIZED
    const struct step *maker;
#endif
#if BULK && no_overlap
    struct block *child[2];
#endif
};

static struct block blocks[BLOCKS];
#if SOAK
static uint64_t effort; /* calls, weighted by what they cost */
#endif
#if RECORD
static size_t live_bytes;
#endif
