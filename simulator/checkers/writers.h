// Remembers where each argument of a set's call was last stored into, so that a wrong output can be
// shown at a line of the kernel behind it.
#pragma once

#include "simulator/checkers/checkers.h"

void writer_checker_start(struct reporter *reporter);
