// What ptxas has said of a program's kernels and device functions, which their PTX does not tell.
//
// It is text in a section of each object, and the linker puts those end to end. A line has a
// symbol, the registers of a thread (0 for a device function), the bytes of its stack frame,
// and those of its spill stores and spill loads.
#pragma once

#define RESOURCES_SECTION "cs344_resources"

// The linker's names for its ends, in the program or library that uses them. NULL if it has none.
extern const char resources_start[] __asm__("__start_" RESOURCES_SECTION) __attribute__((weak));
extern const char resources_end[] __asm__("__stop_" RESOURCES_SECTION) __attribute__((weak));
__asm__(".weak __start_" RESOURCES_SECTION ", __stop_" RESOURCES_SECTION "\n"
        ".hidden __start_" RESOURCES_SECTION ", __stop_" RESOURCES_SECTION);

void cudaSimulatorNoteResources(const char *start, const char *end);
