/* Answers the host's requests, which arrive over the UART.
 *
 * A frame is a header, a payload and their CRC-32, between two FLAG bytes. Inside it, FLAG and
 * ESCAPE travel as ESCAPE and the byte with bit 5 inverted. A flag therefore always starts afresh,
 * whatever came before. */
#include <string.h>

#include "network.h"

enum { FLAG = 0x7e, ESCAPE = 0x7d, CHECKSUM_BYTES = 4 };
enum { HELLO = 1, RESET, PUT, GET, RUN };
enum { OK = 0x80, DAMAGED, CUT_OFF, REFUSED };
enum { LISTENING = 1, DRAIN_CHANNELS = 2, HAS_BYTE = 0x100 };

typedef struct {
    uint8_t sequence, code, channel, unused;
    uint32_t length;
} header;

typedef struct {
    uint32_t fingerprint;
    uint16_t is_blocked, has_failed;
    uint64_t cycles;
    struct {
        uint32_t count, overwritten;
    } channels[NETWORK_CHANNEL_COUNT];
} status;

bool has_failed;

static struct {
    header header;
    uint8_t payload[LONGEST_INPUT + CHECKSUM_BYTES];
} request;

/* It is kept, in case the host asks again. */
static struct {
    header header;
    union {
        status status;
        uint8_t message[LONGEST_OUTPUT];
    };
} answer;

static uint32_t checksum(const void *data, uint32_t count) {
    static uint32_t table[256];
    uint32_t sum = ~0u;
    if (!table[1]) {
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint32_t rest = byte;
            for (int bit = 0; bit < 8; bit++) rest = rest >> 1 ^ (rest & 1 ? 0xedb88320u : 0);
            table[byte] = rest;
        }
    }
    for (const uint8_t *byte = data; count--; byte++) sum = sum >> 8 ^ table[(sum ^ *byte) & 0xff];
    return ~sum;
}

/* Waits for a frame, and returns OK or its fault. */
static uint8_t receive(void) {
    uint8_t *bytes = (uint8_t *)&request;
    uint32_t count = 0, flip = 0, sum;
    CONTROL = LISTENING;
    for (;;) {
        uint32_t word = UART_RECEIVE;
        if (!(word & HAS_BYTE)) continue;
        if (word == (HAS_BYTE | FLAG)) {
            if (count) break;
            flip = 0;
        } else if (word == (HAS_BYTE | ESCAPE)) {
            flip = 0x20;
        } else {
            if (count < sizeof request) bytes[count] = (uint8_t)(word ^ flip);
            count++;
            flip = 0;
        }
    }
    CONTROL = 0;
    if (count < sizeof(header) + CHECKSUM_BYTES) return CUT_OFF;
    if (count > sizeof request || request.header.length > LONGEST_INPUT) return DAMAGED;
    count -= CHECKSUM_BYTES;
    if (count < sizeof(header) + request.header.length) return CUT_OFF;
    memcpy(&sum, bytes + count, sizeof sum);
    return sum == checksum(bytes, count) ? OK : DAMAGED;
}

static void send_byte(uint8_t byte) {
    while (UART_SEND) {}
    UART_SEND = byte;
}

static void send_escaped(const void *data, uint32_t count) {
    for (const uint8_t *byte = data; count--; byte++) {
        bool is_special = *byte == FLAG || *byte == ESCAPE;
        if (is_special) send_byte(ESCAPE);
        send_byte(is_special ? *byte ^ 0x20 : *byte);
    }
}

/* Sends a header and the payload behind it. */
static void send(const void *frame, uint32_t length) {
    uint32_t sum = checksum(frame, sizeof(header) + length);
    send_byte(FLAG);
    send_escaped(frame, sizeof(header) + length);
    send_escaped(&sum, sizeof sum);
    send_byte(FLAG);
}

static uint64_t now(void) {
    uint32_t low = TIMER_LOW;
    return (uint64_t)TIMER_HIGH << 32 | low;
}

static void reset(void) {
    CONTROL = DRAIN_CHANNELS;
    for (uint64_t start = now(); now() - start <= DEEPEST_FIFO;) {}
    CONTROL = 0;
    memset(tasks, 0, sizeof tasks);
    network_reset();
}

static void report(uint64_t cycles) {
    answer.header.length = sizeof(status);
    answer.status = (status){.fingerprint = FINGERPRINT, .has_failed = has_failed, .cycles = cycles};
    has_failed = false;
    for (int i = 0; i < TASK_COUNT; i++) answer.status.is_blocked |= tasks[i].chosen != 0;
    for (int i = 0; i < NETWORK_CHANNEL_COUNT; i++) {
        answer.status.channels[i].count = channels[i].count;
        answer.status.channels[i].overwritten = channels[i].overwritten;
    }
}

/* Carries out the request, or returns false. */
static bool obey(void) {
    uint64_t start;
    if (request.header.channel >= NETWORK_CHANNEL_COUNT) return false;
    channel *named = &channels[request.header.channel];
    switch (request.header.code) {
    case RESET:
        reset();
        report(0);
        return true;
    case HELLO:
        report(0);
        return true;
    case RUN:
        start = now();
        network_run();
        report(now() - start);
        return true;
    case PUT:
        if (!(named->flags & FROM_HOST) || request.header.length != named->bytes) return false;
        if (!(named->flags & OVERWRITES) && !has_room(named)) return false;
        channel_put(named, request.payload);
        return true;
    case GET:
        if (!(named->flags & TO_HOST) || !named->count) return false;
        answer.header.length = named->bytes;
        memcpy(answer.message, channel_oldest(named), named->bytes);
        channel_take(named);
        return true;
    default:
        return false;
    }
}

int main(void) {
    reset();
    checksum(&answer, 0); /* Fills its table before any byte can be missed. */
    for (;;) {
        uint8_t verdict = receive();
        if (verdict != OK) {
            send(&(header){.code = verdict}, 0);
            continue;
        }
        bool is_repeat = answer.header.code && answer.header.sequence == request.header.sequence;
        if (!is_repeat || request.header.code == HELLO) {
            answer.header = (header){request.header.sequence, 0, request.header.channel, 0, 0};
            answer.header.code = obey() ? OK : REFUSED;
        }
        send(&answer, answer.header.length);
    }
}
