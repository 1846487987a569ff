#include "batch/context.h"

#include "batch/internal.h"

#include <ingot/interrupt.h>
#include <ingot/sqlstate.h>

_Thread_local Context *current_context;

static Context *allocate(const struct Parts *parts, Budget *budget)
{
    Context *context = g_new(Context, 1);
    *context = (Context){.references = 1, .root = context, .parts = parts, .budget = budget};
    pthread_mutex_init(&context->lock, NULL);
    pthread_mutex_init(&context->spill.lock, NULL);
    return context;
}

Context *context_new(const struct Parts *parts)
{
    Context *context = allocate(parts, budget_new());
    context->texts = g_string_chunk_new(256);
    return context;
}

Context *context_branch(Context *root)
{
    Context *context = allocate(root->parts, root->budget);
    context->root = context_ref(root->root);
    return context;
}

Context *context_ref(Context *context)
{
    if (context) {
        context->references++;
    }
    return context;
}

void context_unref(Context *context)
{
    if (!context || --context->references > 0) {
        return;
    }
    if (context->root == context) {
        budget_close(context->budget);
        g_slist_free_full(context->secrets, g_free);
        g_string_chunk_free(context->texts);
    } else {
        context_unref(context->root);
    }
    pthread_mutex_destroy(&context->lock);
    pthread_mutex_destroy(&context->spill.lock);
    g_free(context->spill.folder);
    g_free(context);
}

Context *context_enter(Context *context)
{
    Context *before = current_context;
    if (!before || before->root != context) {
        current_context = context;
    }
    return before;
}

void context_leave(Context *const *before)
{
    current_context = *before;
}

void context_interrupt(Context *context, bool interrupted)
{
    context->interrupted = interrupted;
}

IngotError *ingot_check_interrupt(void)
{
    const Context *context = current_context;
    bool interrupted = context && (context->interrupted || context->root->interrupted);
    return interrupted ? error_in_stage(ingot_sql_error(INGOT_CANCELLED, "interrupted"), "") : NULL;
}

const void *ingot_running_host(void)
{
    return current_context ? current_context->root : NULL;
}

struct IngotThread {
    pthread_t id;
    Context *context;
    void (*run)(void *argument);
    void *argument;
};

static void *thread_main(void *argument)
{
    const IngotThread *thread = argument;
    current_context = thread->context;
    thread->run(thread->argument);
    return NULL;
}

IngotThread *ingot_thread_start(void (*run)(void *argument), void *argument)
{
    IngotThread *thread = g_new(IngotThread, 1);
    *thread = (IngotThread){.context = context_ref(current_context), run, argument};
    if (pthread_create(&thread->id, NULL, thread_main, thread) != 0) {
        context_unref(thread->context);
        g_clear_pointer(&thread, g_free);
    }
    return thread;
}

void ingot_thread_join(IngotThread *thread)
{
    if (thread) {
        pthread_join(thread->id, NULL);
        context_unref(thread->context);
        g_free(thread);
    }
}

const char *intern(const char *text)
{
    Context *root = current_context->root;
    HOLD(&root->lock);
    return text ? g_string_chunk_insert_const(root->texts, text) : NULL;
}
