
static void perform(void)
{
#if BULK
    if (now->call <= REALLOC_NULL)
        make_some();
#if RESIZE || FREE_AND_MALLOC
    else if (now->call <= FREE_AND_MALLOC)
        resize_some(&groups[now->from]);
#endif
    else if (now->call <= FREE_SIZED)
        free_some(&groups[now->from]);
    else if (now->call == FREE_ALL)
        free_all();
#else
    if (now->call < FREE)
#if DRAW
        request(&blocks[now->block], now->size + draw(0, 0, now->spread + 1));
#else
        request(&blocks[now->block], now->size);
#endif
    else if (now->call <= FREE_SIZED)
        release(&blocks[now->block]);
    for (size_t i = 0; now->call == FREE_ALL && i < BLOCKS; i++)
        release(&blocks[i]);
#endif
#if FREE_NULL
    if (now->call == FREE_NULL)
        free_null();
#endif
#if REFUSE
    if (now->call == REFUSE) {
        refusals_left = now->count;
        grants_left = now->after;
    }
#endif
}
#if THREADS

/* Threads take turns: one step runs at a time. Thread 0 is the main one. */
static struct thread {
    pthread_t handle;
    sem_t turn, done;
    int alive;
} threads[THREADS], *current = threads;

static void *serve(void *argument)
{
    struct thread *thread = argument;
    for (; sem_wait(&thread->turn) == 0 && thread->alive; sem_post(&thread->done))
        perform();
    return NULL;
}

static void hand_over(struct thread *thread)
{
    if (!thread->alive) {
        thread->alive = 1;
        sem_init(&thread->turn, 0, 0);
        sem_init(&thread->done, 0, 0);
        if (pthread_create(&thread->handle, NULL, serve, thread) != 0) {
            fputs("cannot start a thread\n", stderr);
            _exit(2);
        }
    }
#if SOAK
    effort += 32;
#endif
    sem_post(&thread->turn);
    sem_wait(&thread->done);
}

static void end_thread(struct thread *thread)
{
    if (current == thread)
        current = threads;
    if (!thread->alive)
        return;
#if SOAK
    effort += 256;
#endif
    thread->alive = 0;
    sem_post(&thread->turn);
    pthread_join(thread->handle, NULL);
}

static void stay_on_this_core(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}
#endif
#if THREADS || REFUSE

static void settle(void)
{
#if REFUSE
    refusals_left = 0;
#endif
#if THREADS
    for (size_t i = 1; i < THREADS; i++)
        end_thread(&threads[i]);
#endif
}
#endif

static void take(const struct step *step)
{
    now = step;
#if WATCH
    progress->now = step;
#endif
#if RESTART && THREADS || RESTART && REFUSE
    if (step->call == RESTART)
        settle();
#endif
#if RESTART
    if (step->call == RESTART)
        now = &trace[STEPS - 1];
#endif
#if THREADS
    if (step->call == THREAD)
        current = &threads[step->thread];
    else if (step->call == EXIT)
        end_thread(&threads[step->thread]);
    else if (current != threads)
        hand_over(current);
    else
        perform();
#else
    perform();
#endif
}

static void run(const struct step *step, const struct step *end)
{
#if REPEAT
    for (; step < end; step += 1 + step->body) {
        take(step);
        for (uint64_t round = 0; step->call == REPEAT && round < step->count; round++) {
#if DRAW
            lap = round;
#endif
            for (size_t i = 1; i <= step->body; i++)
                take(step + i);
        }
#if DRAW
        lap = 0;
#endif
    }
#else
    while (step < end)
        take(step++);
#endif
}
