/* The processor starts here. */
    .section .text.start
    .global start
start:
    lui sp, %hi(RAM_BYTES)
    la t0, bss_start
    la t1, bss_end
clear:
    sw zero, 0(t0)
    addi t0, t0, 4
    bltu t0, t1, clear
    j main
