/* Catches system calls with the kernel's syscall user dispatch. Unlike a patched symbol this sees
 * glibc's own calls, and unlike a resource limit it can fail the Nth request and no other. */
#include "engine/syscalls.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#if defined(__x86_64__) && defined(PR_SET_SYSCALL_USER_DISPATCH)

/* The program's own code, from the linker. A sanitizer's run time lies there, and must not fail. */
extern const char __executable_start[]; /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
extern const char etext[];

static _Thread_local volatile char selector;
static _Thread_local bool dispatching;
static hp_syscalls_judge *current_judge;
static void *current_context;

static bool asks_for_memory(long number, const greg_t *registers)
{
    const uintptr_t caller = (uintptr_t)registers[REG_RIP];
    if ((uintptr_t)__executable_start <= caller && caller < (uintptr_t)etext)
        return false;
    switch (number) {
    case SYS_mmap: /* a fixed mapping replaces pages that are held already */
        return !(registers[REG_R10] & MAP_FIXED);
    case SYS_mremap:
        return (uint64_t)registers[REG_RDX] > (uint64_t)registers[REG_RSI];
    case SYS_mprotect:
        return registers[REG_RDX] & PROT_WRITE;
    case SYS_brk:
        return registers[REG_RDI] > syscall(SYS_brk, 0);
    default:
        return false;
    }
}

static void on_system_call(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const long number = info->si_syscall;
    const int saved_errno = errno;
    selector = SYSCALL_DISPATCH_FILTER_ALLOW;
    if (number != SYS_mmap && number != SYS_mremap && number != SYS_mprotect && number != SYS_brk &&
        number != SYS_munmap && number != SYS_madvise) {
        /* Not every call can be made from a handler. Run it again, and let this call go uncaught. */
        registers[REG_RAX] = number;
        registers[REG_RIP] -= 2;
        return;
    }
    if (asks_for_memory(number, registers) && current_judge(current_context)) {
        registers[REG_RAX] = number == SYS_brk ? syscall(SYS_brk, 0) : -ENOMEM;
    } else {
        const long result =
            syscall(number, registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                    registers[REG_R10], registers[REG_R8], registers[REG_R9]);
        registers[REG_RAX] = result == -1 ? -errno : result;
    }
    errno = saved_errno;
    selector = SYSCALL_DISPATCH_FILTER_BLOCK;
}

void *__tls_get_addr(size_t module_and_offset[2]);

/* The loader allocates a dlopened library's thread-local data on first use, and aborts if it cannot.
 * That is no request of the allocator's, so it must come before any refusal. */
static int touch_thread_data(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size, (void)context;
    if (module->dlpi_tls_modid && !module->dlpi_tls_data)
        __tls_get_addr((size_t[]){module->dlpi_tls_modid, 0});
    return 0;
}

bool hp_syscalls_available(void)
{
    return dispatching || prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0L, 0L, 0L) == 0;
}

void hp_syscalls_catch(hp_syscalls_judge *judge, void *context)
{
    current_judge = judge;
    current_context = context;
    if (!dispatching) {
        dl_iterate_phdr(touch_thread_data, NULL);
        struct sigaction action = {.sa_sigaction = on_system_call, .sa_flags = SA_SIGINFO};
        sigaction(SIGSYS, &action, NULL);
        /* The C library's few instructions that return from a handler stay uncaught. */
        sigaction(SIGSYS, NULL, &action);
        dispatching = prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON,
                            (uintptr_t)action.sa_restorer, 16L, &selector) == 0;
    }
    selector = SYSCALL_DISPATCH_FILTER_BLOCK;
}

void hp_syscalls_release(void)
{
    selector = SYSCALL_DISPATCH_FILTER_ALLOW;
}

#else

bool hp_syscalls_available(void)
{
    return false;
}

void hp_syscalls_catch(hp_syscalls_judge *judge, void *context)
{
    (void)judge;
    (void)context;
}

void hp_syscalls_release(void)
{
}

#endif
