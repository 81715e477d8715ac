
#ifndef @UPPER@_JOBS_H
#define @UPPER@_JOBS_H

/* The values of the registers, and the number of elements of each array. */
typedef struct {
    uint32_t settings[@settings@];
    size_t a, b, c;
} @name@_job;

/* Writes a job's registers and operands. An operand that is NULL keeps what its memory holds. */
static inline psiray_status @name@_load(uintptr_t base, const @name@_job *job,
                                        const @operand@ *a, const @operand@ *b) {
    if (job->a > @memory@u || job->b > @memory_b@u || job->c > @results@u) return PSIRAY_BAD_LENGTH;
    if (!psiray_is_idle(base)) return PSIRAY_BUSY;
    @name@_write_settings(base, job->settings);
    if (a) psiray_put(base + @a@, a, job->a * sizeof *a);
    if (b) psiray_put(base + @b@, b, job->b * sizeof *b);
    return PSIRAY_OK;
}

/* Fetches a job's result, once it is done. */
static inline void @name@_fetch(uintptr_t base, const @name@_job *job, @result@ *c) {
    psiray_get(base + @c@, c, job->c * sizeof *c);
}

/* Loads and runs a job, and gives up after asking `polls` times whether it is done. */
static inline psiray_status @name@_run_job(uintptr_t base, const @name@_job *job,
                                           const @operand@ *a, const @operand@ *b, @result@ *c,
                                           uint32_t polls) {
    psiray_status status = @name@_load(base, job, a, b);
    if (status == PSIRAY_OK) status = @name@_start(base);
    if (status == PSIRAY_OK) status = psiray_await(base, @status@, polls);
    if (status == PSIRAY_OK) @name@_fetch(base, job, c);
    return status;
}
@jobs@
#endif
