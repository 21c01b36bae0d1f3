// Assembly for a weak function that only jumps to where the variable slot_NAME points.
#pragma once

#if defined(__x86_64__)
#define JUMP(slot) "jmp *" slot "(%rip)"
#elif defined(__aarch64__)
#define JUMP(slot) "adrp x16, " slot "\nldr x16, [x16, :lo12:" slot "]\nbr x16"
#else
#error "The CUDA Toolkit exists for x86-64 and aarch64 only."
#endif

#define WEAK_JUMP(name, visibility)                                                       \
    ".pushsection .text\n.balign 4\n.weak " name "\n" visibility " " name "\n.type " name \
    ", %function\n" name ":\n" JUMP("slot_" name) "\n.popsection"
