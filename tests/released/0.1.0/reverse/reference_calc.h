#pragma once

#include <stddef.h>

void reverse_reference(const unsigned *in, unsigned *out, size_t count);
