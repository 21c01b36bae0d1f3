// A second run of a -G build can show what a thread's variables held at a bad access. Only cs344
// reads the build's debugging information, so the simulator sends all that a variable may lie in.
#pragma once

#include <stdint.h>

enum { MAX_PROBES = 6 };

// One bad access, by what is the same in any build of the program.
struct access_probe {
    uint64_t launch; // among all launches, from 1; 0 if this is no probe
    uint64_t block;
    uint32_t thread, line;
    int64_t offset; // in the buffer that it was meant for; if there is none, the address
};

// The body of a RECORD_SNAPSHOT is text, in lines of words. Numbers are hexadecimal.
//
//   probe INDEX              which of the job's probes it answers
//   buffer START BYTES       what the access was meant for, if that is known
//   special NAME VALUE       threadIdx.x and its like
//   memory ADDRESS BYTES     the thread's stack, or the parameters; "??" for an undefined byte
//   frame MODULE FUNCTION    one call, innermost first. MODULE counts the RECORD_PTX, from 0
//
// and after each frame:
//
//   value NAME VALUE         a register, or the address of a variable of the PTX
//   label NAME TIME          when this call last passed a label
//   write NAME TIME          the same for each instruction that writes a register
//   statement FILE:LINE:COLUMN TIME
//                            the same for a .loc, whose numbers stay decimal
