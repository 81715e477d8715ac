/* Makes the generated C driver a library whose accesses go to the simulation. */
#include <stdint.h>

uint32_t (*read_word)(uintptr_t address);
void (*write_word)(uintptr_t address, uint32_t word);

#define PSIRAY_READ(address) read_word(address)
#define PSIRAY_WRITE(address, word) write_word(address, word)
#include "products_driver.h"

static const products_job unset = {{0}, 0, 0, 0}, too_large = {{0}, 17, 0, 0};

psiray_status run(int job, const int16_t *a, const int16_t *b, int64_t *c) {
    const products_job *jobs[] = {&products_job_inner, &products_job_kron, &products_job_sums,
                                  &unset, &too_large};
    return products_run_job(0, jobs[job], a, b, c, 1000);
}
