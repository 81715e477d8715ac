/* One RAM from address 0 holds everything. The compiler's command gives its size, RAM_BYTES. */
SECTIONS {
    . = 0;
    .text : { KEEP(*(.text.start)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .data : { *(.data .data.* .sdata .sdata.*) }
    .bss ALIGN(16) : {
        bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(16);
        bss_end = .;
    }
    /DISCARD/ : { *(.eh_frame .comment) }
}
