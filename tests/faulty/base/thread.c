/* Numbers threads, and notes which have exited. */
#include "thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static THREAD_LOCAL uint16_t own_number;
static THREAD_LOCAL bool aborts;
static atomic_uint numbered;
static atomic_bool exited[UINT16_MAX + 1];
static pthread_key_t exit_key;
static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;

static void note_exit(void *flag)
{
    if (aborts)
        abort();
    *(atomic_bool *)flag = true;
}

static void create_exit_key(void)
{
    if (pthread_key_create(&exit_key, note_exit) != 0)
        abort();
}

uint16_t thread_number(void)
{
    if (!own_number) {
        own_number = (uint16_t)(1 + numbered++ % UINT16_MAX);
        exited[own_number] = false;
        pthread_once(&exit_key_once, create_exit_key);
        pthread_setspecific(exit_key, (void *)&exited[own_number]);
    }
    return own_number;
}

bool thread_has_exited(uint16_t number)
{
    return exited[number];
}

void thread_abort_at_exit(void)
{
    thread_number(); /* so that note_exit runs */
    aborts = true;
}
