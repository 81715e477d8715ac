/* Makes a generated C driver a library whose accesses go to the simulation. */
#include <stddef.h>
#include <stdint.h>

uint32_t (*read_word)(uintptr_t address);
void (*write_word)(uintptr_t address, uint32_t word);
void (*flush)(uint64_t address, size_t bytes);
void (*invalidate)(uint64_t address, size_t bytes);
/* What turns a pointer into an address on the bus. */
uint64_t bus_offset;

#define PSIRAY_READ(address) read_word(address)
#define PSIRAY_WRITE(address, word) write_word(address, word)
#define PSIRAY_BUS_ADDRESS(pointer) ((uintptr_t)(pointer) + bus_offset)
#define PSIRAY_FLUSH(pointer, bytes) flush(PSIRAY_BUS_ADDRESS(pointer), bytes)
#define PSIRAY_INVALIDATE(pointer, bytes) invalidate(PSIRAY_BUS_ADDRESS(pointer), bytes)
#include HEADER

void (*run)(void) = (void (*)(void))RUN;

const char *message(psiray_status status) { return psiray_message(status); }

#ifdef BUFFER_BYTES
size_t buffer_bytes(size_t length) {
    (void)length;
    return BUFFER_BYTES;
}
#endif
