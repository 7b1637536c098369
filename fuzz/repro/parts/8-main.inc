#if SOAK

/* One round frees all that it takes. A heap of fixed size that leaks runs out for good. */
static void run_round(uint64_t round)
{
    static uint64_t clean, failing;
    const uint64_t unexcused = record.unexcused;
    run(trace + SOAK_FROM, trace + STEPS);
#if THREADS || REFUSE
    settle();
#endif
    failing = record.unexcused > unexcused ? failing + 1 : 0;
    clean += !failing && clean == round;
#if bounded_growth
    if (clean >= 16 && failing == 64)
        BROKEN("bounded_growth", "memory ran out for good after %lu rounds", (unsigned long)clean);
#endif
}

/* Measures at each doubling of the rounds. A leak doubles too, and a cache levels off. */
static void soak(void)
{
    double marks[2][64];
    uint64_t round = 0;
    for (int n = 0, promising = 1; promising; n++) {
        while (round < (uint64_t)4 << n)
            run_round(round++);
        const struct vitals is = vitals_of(getpid());
        promising = n < 4 || effort < 1 << 23;
        for (int gauge = 0; gauge < 2; gauge++) {
            double *mib = &marks[gauge][n];
            *mib = (double)is.bytes[gauge] / (1 << 20);
            if (n < 3)
                continue;
            const double grown = *mib - mib[-n], latest = *mib - mib[-1];
            /* Could it reach the floor at this rate, within 2^30 of effort? */
            promising |= effort < 1 << 29 && latest > 0 &&
                         grown + 2 * latest * (1 << 30) / (double)effort >= FLOOR_MIB;
#if bounded_growth
            /* A quarantine may count blocks, and address space is slow to be reused. */
            if (grown >= FLOOR_MIB && (gauge ? record.requests >= 4096 : round >= 16384) &&
                mib[-2] > mib[-3] &&
                latest >= 1.4 * (mib[-1] - mib[-2]) && latest >= 2.8 * (mib[-2] - mib[-3]))
                BROKEN("bounded_growth", "%s memory grew steadily by %.0f MiB in %lu rounds",
                       gauge ? "resident" : "mapped", grown, (unsigned long)round);
#endif
        }
    }
}
#endif

#if AGAIN
int main(int argc, char **argv)
#else
int main(void)
#endif
{
#insert lookups
#if REFUSE
    if (!hp_syscalls_available()) {
        fputs("refusing memory needs Linux 5.11 or later on x86-64\n", stderr);
        return 2;
    }
#endif
#if WATCH && AGAIN
    const pid_t watcher = watch();
#endif
#if WATCH && !AGAIN
    watch();
#endif
    catch_crashes();
#if THREADS
    stay_on_this_core();
#endif
#if SOAK
    run(trace, trace + SOAK_FROM);
    soak();
#else
    run(trace, trace + STEPS);
#endif
#if THREADS || REFUSE
    settle();
#endif
#if WATCH && AGAIN
    if (watcher > 0 && kill(watcher, SIGKILL) == 0)
        waitpid(watcher, NULL, 0);
#endif
#if AGAIN
    finish(argc, argv);
#else
    _exit(0);
#endif
}
