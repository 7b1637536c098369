/* Holds every lock across a fork, so that no other thread is caught in the middle of a change. */
#include "fork.h"
#include "arena.h"
#include "checked.h"

#include <pthread.h>
#include <sys/single_threaded.h>

/* glibc exports the recursive lock on its list of streams, but no longer declares it. */
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);

static bool holds_locks;

static void prepare(void)
{
    /* As in glibc, a lone thread may fork in a signal handler that has interrupted malloc. */
    if (__libc_single_threaded)
        return;
    /* `fork` takes this lock after the handlers, and its holder may be waiting for memory. */
    _IO_list_lock();
    hp_checked_lock();
    hp_arena_lock_all();
    holds_locks = true;
}

static void resume_parent(void)
{
    if (!holds_locks)
        return;
    holds_locks = false;
    hp_arena_unlock_all();
    hp_checked_unlock();
    _IO_list_unlock();
}

static void start_child(void)
{
    hp_checked_unlock_in_child();
    if (!holds_locks)
        return;
    holds_locks = false;
    hp_arena_unlock_all();
    _IO_list_resetlock();
}

void hp_fork_install(void)
{
    pthread_atfork(prepare, resume_parent, start_child);
}
