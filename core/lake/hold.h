/* HOLD(&mutex) locks it until the end of the block. */
#ifndef LAKE_HOLD_H
#define LAKE_HOLD_H

#include <pthread.h>

static inline pthread_mutex_t *hold_begin(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void hold_end(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

#define HOLD(mutex)                                                                                \
    __attribute__((cleanup(hold_end), unused)) pthread_mutex_t *held = hold_begin(mutex)

#endif
