#include <string.h>

#include "network.h"

void channel_open(channel *self, void *slots, uint32_t bytes, uint32_t capacity, uint32_t flags,
                  task *receiver) {
    *self = (channel){.capacity = capacity, .flags = flags, .bytes = bytes,
                      .end = capacity * STRIDE(bytes), .slots = slots, .receiver = receiver};
}

static uint32_t after(const channel *self, uint32_t offset) {
    offset += STRIDE(self->bytes);
    return offset == self->end ? 0 : offset;
}

void channel_take(channel *self) {
    self->oldest = after(self, self->oldest);
    self->count--;
}

void *channel_claim(channel *self) {
    if (!has_room(self)) {
        channel_take(self);
        self->overwritten++;
        /* Its guards may have looked at the message that is gone. */
        if (self->receiver) self->receiver->chosen = 0;
    }
    return self->slots + self->vacant;
}

void channel_send(channel *self) {
    self->vacant = after(self, self->vacant);
    self->count++;
}

void channel_put(channel *self, const void *message) {
    if (message == ZEROS) memset(channel_claim(self), 0, self->bytes);
    else memcpy(channel_claim(self), message, self->bytes);
    channel_send(self);
}
