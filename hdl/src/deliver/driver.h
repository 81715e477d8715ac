/* What all psiray-hdl drivers share. It is freestanding C99, for a little-endian processor. */
#ifndef PSIRAY_DRIVER_H
#define PSIRAY_DRIVER_H

#include <stddef.h>
#include <stdint.h>

/* Define any of these before the first driver is included, to suit the platform. */
#ifndef PSIRAY_READ
#define PSIRAY_READ(address) (*(volatile uint32_t *)(address))
#endif
#ifndef PSIRAY_WRITE
#define PSIRAY_WRITE(address, word) (*(volatile uint32_t *)(address) = (word))
#endif
/* The address at which the bus sees a pointer's target. */
#ifndef PSIRAY_BUS_ADDRESS
#define PSIRAY_BUS_ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))
#endif
/* With a data cache, these two must write a range out to memory, and drop it from the cache. */
#ifndef PSIRAY_FLUSH
#define PSIRAY_FLUSH(pointer, bytes) ((void)(pointer), (void)(bytes), psiray_fence())
#endif
#ifndef PSIRAY_INVALIDATE
#define PSIRAY_INVALIDATE(pointer, bytes) ((void)(pointer), (void)(bytes), psiray_fence())
#endif

/* The multiple at which a DMA buffer starts. It suits every width of AXI DMA. */
#define PSIRAY_DMA_ALIGNMENT 128u

typedef enum {
    PSIRAY_OK,
    PSIRAY_BUSY,
    PSIRAY_TIMEOUT,
    PSIRAY_BAD_LENGTH,
    PSIRAY_BAD_ADDRESS,
    PSIRAY_READ_ERROR,
    PSIRAY_WRITE_ERROR,
    PSIRAY_BAD_PACKET,
    PSIRAY_DMA_ERROR
} psiray_status;

/* The bits of a 128-bit number. */
typedef struct {
    uint64_t low, high;
} psiray_bits128;

static inline const char *psiray_message(psiray_status status) {
    switch (status) {
    case PSIRAY_OK: return "done";
    case PSIRAY_BUSY: return "a job is under way";
    case PSIRAY_TIMEOUT: return "the job did not end in time";
    case PSIRAY_BAD_LENGTH: return "the length is out of range";
    case PSIRAY_BAD_ADDRESS: return "an array is misaligned, or beyond the bus's reach";
    case PSIRAY_READ_ERROR: return "memory answered a read with an error";
    case PSIRAY_WRITE_ERROR: return "memory answered a write with an error";
    case PSIRAY_BAD_PACKET: return "a packet was too short or too long: see the DMA's length width";
    case PSIRAY_DMA_ERROR: return "the DMA stopped with an error";
    }
    return "unknown status";
}

/* Keeps accesses to arrays on their side of accesses to registers. */
static inline void psiray_fence(void) {
#ifdef __GNUC__
    __sync_synchronize();
#endif
}

/* ---- Registers, as in Vitis HLS ---- */

enum {
    PSIRAY_CONTROL = 0x00,
    PSIRAY_GLOBAL_ENABLE = 0x04,
    PSIRAY_INTERRUPT_ENABLE = 0x08,
    PSIRAY_INTERRUPT_STATUS = 0x0c
};
enum { PSIRAY_START = 1, PSIRAY_DONE = 2, PSIRAY_IDLE = 4 };

static inline int psiray_is_idle(uintptr_t base) {
    return (PSIRAY_READ(base + PSIRAY_CONTROL) & PSIRAY_IDLE) != 0;
}

/* Starts a job. Reading the status register first clears what earlier jobs left in it. */
static inline psiray_status psiray_launch(uintptr_t base, uint32_t status_register) {
    (void)PSIRAY_READ(base + status_register);
    PSIRAY_WRITE(base + PSIRAY_CONTROL, PSIRAY_START);
    return PSIRAY_OK;
}

static inline psiray_status psiray_outcome(uintptr_t base, uint32_t status_register) {
    uint32_t faults;
    if (!(PSIRAY_READ(base + PSIRAY_CONTROL) & (PSIRAY_DONE | PSIRAY_IDLE))) return PSIRAY_BUSY;
    faults = PSIRAY_READ(base + status_register);
    if (!faults) return PSIRAY_OK;
    if (faults & 1u) return PSIRAY_BAD_LENGTH;
    if (faults & 2u) return PSIRAY_BAD_ADDRESS;
    return faults & 4u ? PSIRAY_READ_ERROR : PSIRAY_WRITE_ERROR;
}

static inline psiray_status psiray_await(uintptr_t base, uint32_t status_register, uint32_t polls) {
    while (polls--) {
        psiray_status status = psiray_outcome(base, status_register);
        if (status != PSIRAY_BUSY) return status;
    }
    return PSIRAY_TIMEOUT;
}

/* Copies an array to registers or a window, in whole words. */
static inline void psiray_put(uintptr_t address, const void *array, size_t bytes) {
    const uint8_t *from = (const uint8_t *)array, *end = from + bytes;
#ifdef __GNUC__
    typedef uint32_t __attribute__((may_alias)) any_word;
    if ((uintptr_t)from % 4 == 0)
        for (; from != end - bytes % 4; from += 4, address += 4)
            PSIRAY_WRITE(address, *(const any_word *)(const void *)from);
#endif
    for (; from != end; address += 4) {
        uint32_t word = 0, shift;
        for (shift = 0; shift < 32 && from != end; shift += 8) word |= (uint32_t)*from++ << shift;
        PSIRAY_WRITE(address, word);
    }
}

/* Copies an array from a window. */
static inline void psiray_get(uintptr_t address, void *array, size_t bytes) {
    uint8_t *to = (uint8_t *)array, *end = to + bytes;
#ifdef __GNUC__
    typedef uint32_t __attribute__((may_alias)) any_word;
    if ((uintptr_t)to % 4 == 0)
        for (; to != end - bytes % 4; to += 4, address += 4)
            *(any_word *)(void *)to = PSIRAY_READ(address);
#endif
    for (; to != end; address += 4) {
        uint32_t word = PSIRAY_READ(address), shift;
        for (shift = 0; shift < 32 && to != end; shift += 8) *to++ = (uint8_t)(word >> shift);
    }
}

/* Gives an array's address to a register of so many bits, or returns 0 if it is out of reach. */
static inline int psiray_point(uintptr_t address, uint32_t bits, const void *array, size_t bytes) {
    uint64_t first = PSIRAY_BUS_ADDRESS(array);
    if (bits < 64 && (first + bytes - 1) >> bits) return 0;
    PSIRAY_FLUSH(array, bytes);
    PSIRAY_WRITE(address, (uint32_t)first);
    if (bits > 32) PSIRAY_WRITE(address + 4, (uint32_t)(first >> 32));
    return 1;
}

/* ---- AMD's AXI DMA, in direct register mode ---- */

enum { PSIRAY_SEND = 0x00, PSIRAY_RECEIVE = 0x30 };
enum { PSIRAY_DMACR = 0x00, PSIRAY_DMASR = 0x04, PSIRAY_ADDRESS = 0x18, PSIRAY_LENGTH = 0x28 };
enum { PSIRAY_RUN = 1, PSIRAY_HALTED = 1, PSIRAY_ERRORS = 0x70, PSIRAY_COMPLETE = 0x1000 };

typedef struct {
    uintptr_t channel;
    uint8_t *data;
    size_t bytes;
} psiray_packet;

static inline void psiray_copy(void *to, const void *from, size_t bytes) {
    size_t i;
    for (i = 0; i < bytes; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

/* A packet with room for so many bytes at `data`. */
static inline psiray_packet psiray_packet_at(uintptr_t channel, void *data, size_t bytes) {
    psiray_packet packet;
    packet.channel = channel;
    packet.data = (uint8_t *)data;
    packet.bytes = bytes;
    return packet;
}

/* Adds an array to a packet, on a new beat. */
static inline void psiray_append(psiray_packet *to, size_t beat, const void *array, size_t bytes) {
    while (to->bytes % beat) to->data[to->bytes++] = 0;
    psiray_copy(to->data + to->bytes, array, bytes);
    to->bytes += bytes;
}

/* Where the next packet may lie. */
static inline uint8_t *psiray_after(const psiray_packet *packet) {
    return packet->data + packet->bytes + (0 - packet->bytes) % PSIRAY_DMA_ALIGNMENT;
}

/* Moves all packets at once. Those from `sent` on are received, and must have their sizes. */
static inline psiray_status psiray_exchange(const psiray_packet *packets, size_t sent, size_t count,
                                            uint32_t polls) {
    size_t i, complete = 0;
    for (i = 0; i < count; i++) {
        uintptr_t channel = packets[i].channel;
        uint32_t state;
        PSIRAY_WRITE(channel + PSIRAY_DMACR, PSIRAY_READ(channel + PSIRAY_DMACR) | PSIRAY_RUN);
        while ((state = PSIRAY_READ(channel + PSIRAY_DMASR)) & (PSIRAY_HALTED | PSIRAY_ERRORS)) {
            if (state & PSIRAY_ERRORS) return PSIRAY_DMA_ERROR;
            if (!polls--) return PSIRAY_TIMEOUT;
        }
        PSIRAY_WRITE(channel + PSIRAY_DMASR, PSIRAY_COMPLETE);
        (void)psiray_point(channel + PSIRAY_ADDRESS, 64, packets[i].data, packets[i].bytes);
    }
    for (i = count; i--;)
        PSIRAY_WRITE(packets[i].channel + PSIRAY_LENGTH, (uint32_t)packets[i].bytes);
    while (complete < count) {
        if (!polls--) return PSIRAY_TIMEOUT;
        for (i = complete = 0; i < count; i++) {
            uint32_t state = PSIRAY_READ(packets[i].channel + PSIRAY_DMASR);
            if (state & PSIRAY_ERRORS) return PSIRAY_DMA_ERROR;
            complete += (state & PSIRAY_COMPLETE) != 0;
        }
    }
    /* The circuit marks the results of a packet of the wrong length by leaving a byte out. */
    for (i = sent; i < count; i++) {
        if (PSIRAY_READ(packets[i].channel + PSIRAY_LENGTH) != packets[i].bytes)
            return PSIRAY_BAD_PACKET;
        PSIRAY_INVALIDATE(packets[i].data, packets[i].bytes);
    }
    return PSIRAY_OK;
}

#endif
