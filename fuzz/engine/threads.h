/* Real threads that run one at a time, so that a trace with threads replays. */
#ifndef HP_ENGINE_THREADS_H
#define HP_ENGINE_THREADS_H

#include "trace/trace.h"

#include <pthread.h>
#include <semaphore.h>

struct hp_thread {
    bool alive;
    pthread_t handle;
    sem_t start;
    sem_t done;
    void (*job)(void *context); /* NULL tells it to exit */
    void *context;
};

/* Starts the thread if need be, and returns once it has run the job. */
void hp_thread_run(struct hp_thread *thread, void (*job)(void *context), void *context);

/* Returns once the thread and its destructors have ended. */
void hp_thread_exit(struct hp_thread *thread);

#endif
