#include "flow/crash.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STACK_BYTES = 64 << 10
};

static const struct {
    int number;
    const char *name;
} SIGNALS[] = {
    {SIGSEGV, "segmentation fault"}, {SIGBUS, "bus error"}, {SIGFPE, "arithmetic fault"},
    {SIGILL, "illegal instruction"}, {SIGABRT, "abort"},    {SIGTRAP, "failed assertion"},
};

static struct sigaction earlier[G_N_ELEMENTS(SIGNALS)];
static _Thread_local const Plugin *running;
static void *volatile first_thread_stack; /* held for good */

static void say(const char *const *parts)
{
    while (*parts && write(STDERR_FILENO, *parts, strlen(*parts)) >= 0) {
        parts++;
    }
}

static void on_crash(int number)
{
    size_t i = 0;
    while (SIGNALS[i].number != number) {
        i++;
    }
    if (running) {
        say((const char *[]){"ingot: the stage \"", running->descriptor.name, "\" (", running->path,
                             ") crashed: ", SIGNALS[i].name,
                             ". The lake is unharmed. Hint: run the command under gdb\n", NULL});
        if (earlier[i].sa_handler == SIG_DFL) {
            _exit(1);
        }
    }
    /* The fault happens again, for the default action or a sanitizer's report. */
    sigaction(number, &earlier[i], NULL);
    if (number == SIGTRAP) {
        raise(number);
    }
}

/* Left alone, a stage's exit(0) would pass for a run that was published. */
static void on_early_exit(void)
{
    if (running) {
        say((const char *[]){"ingot: the stage \"", running->descriptor.name, "\" (", running->path,
                             ") called exit. The lake is unharmed. Hint: return an error instead\n",
                             NULL});
        _exit(1);
    }
}

void *crash_enter_thread(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) {
        return NULL;
    }
    stack = (stack_t){.ss_sp = g_malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    sigaltstack(&stack, NULL);
    return stack.ss_sp;
}

void crash_leave_thread(void *stack)
{
    if (stack) {
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
        g_free(stack);
    }
}

static void install(void)
{
    first_thread_stack = crash_enter_thread();
    atexit(on_early_exit);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++) {
        sigaction(SIGNALS[i].number, &action, &earlier[i]);
    }
}

const Plugin *crash_blame(const Plugin *plugin)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install);
    const Plugin *before = running;
    running = plugin;
    return before;
}
