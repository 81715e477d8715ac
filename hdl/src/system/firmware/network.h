/* Tasks and channels. network.c holds those of one system. */
#ifndef NETWORK_H
#define NETWORK_H

#include <stdbool.h>
#include <stdint.h>

#include "address_map.h"

typedef struct {
    uint32_t state;
    /* The transition that waits for room, and the one that an accelerator runs; 0 for none. */
    uint32_t chosen, running;
} task;

enum { FROM_HOST = 1, TO_HOST = 2, OVERWRITES = 4 };

/* A ring of messages. A state array is one too, which holds its value and has room for the next.
 * One that is a FIFO between two accelerators has no slots, and only counts. */
typedef struct {
    uint32_t count, capacity, flags, overwritten;
    uint32_t bytes, oldest, vacant, end;
    uint8_t *slots;
    task *receiver;
} channel;

/* The bytes from one message to the next. */
#define STRIDE(bytes) (((bytes) + 7u) & ~7u)

/* Whether a task has computed an index that is out of range. */
extern bool has_failed;
extern task tasks[TASK_COUNT];
extern channel channels[CHANNEL_COUNT];

void channel_open(channel *self, void *slots, uint32_t bytes, uint32_t capacity, uint32_t flags,
                  task *receiver);
/* Drops the oldest message. */
void channel_take(channel *self);
/* Where to write the next message. If the channel is full, its oldest is overwritten. */
void *channel_claim(channel *self);
/* Adds the message that was written there. */
void channel_send(channel *self);
/* Adds a copy of a message, which may be ZEROS. */
#define ZEROS ((const void *)0)
void channel_put(channel *self, const void *message);

static inline const void *channel_oldest(const channel *self) { return self->slots + self->oldest; }

static inline bool has_room(const channel *self) { return self->count < self->capacity; }

/* PicoRV32's waitirq, the only instruction here that another processor would lack. */
static inline void sleep_until_interrupt(void) { __asm__ volatile(".word 0x0800400b" ::: "memory"); }

/* Returns every task and every channel to its start. */
void network_reset(void);
/* The scheduler. It returns when no task can move and no accelerator runs. */
void network_run(void);

#endif
