/* Hands a turn to another thread, and waits to get it back. */
#include "engine/threads.h"

#include "base/die.h"

#include <string.h>

static void wait_for(sem_t *turn)
{
    while (sem_wait(turn) != 0)
        continue; /* a signal */
}

static void *serve(void *argument)
{
    struct hp_thread *thread = argument;
    for (wait_for(&thread->start); thread->job; wait_for(&thread->start)) {
        thread->job(thread->context);
        sem_post(&thread->done);
    }
    return NULL;
}

void hp_thread_run(struct hp_thread *thread, void (*job)(void *context), void *context)
{
    if (!thread->alive) {
        sem_init(&thread->start, 0, 0);
        sem_init(&thread->done, 0, 0);
        const int error = pthread_create(&thread->handle, NULL, serve, thread);
        if (error)
            hp_die("cannot start a thread: %s", strerror(error));
        thread->alive = true;
    }
    thread->job = job;
    thread->context = context;
    sem_post(&thread->start);
    wait_for(&thread->done);
}

void hp_thread_exit(struct hp_thread *thread)
{
    if (!thread->alive)
        return;
    thread->job = NULL;
    sem_post(&thread->start);
    pthread_join(thread->handle, NULL);
    thread->alive = false;
}
