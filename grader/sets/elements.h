// Elements of any type, as numbers. A long double holds every value of every type.
#pragma once

#include "grader/sets/set.h"

size_t element_bytes(enum element_type type);
const char *element_name(enum element_type type); // in C: "unsigned short"
bool element_is_real(enum element_type type);     // a floating-point type

// Whether it lies in the type's range, and is whole unless the type is real.
bool element_can_hold(enum element_type type, long double value);

// A pixel counts as one 32-bit integer. A value that is set is rounded to the nearest, if the type
// is real; otherwise the type must be able to hold it.
long double element_get(enum element_type type, const void *values, size_t index);
void element_set(enum element_type type, void *values, size_t index, long double value);

// With the fewest digits that tell it from its neighbours. The caller frees it.
char *element_format(enum element_type type, const void *values, size_t index);

long double scalar_get(const struct argument *scalar);
void scalar_set(struct argument *scalar, long double value);

// An array as the reference gets it, and what becomes of it afterwards. An output starts with what
// it arrives with, or else zeros. C has no half and no bfloat16, so those are floats meanwhile.
void *reference_borrow(const struct argument *array);
void reference_give_back(struct argument *array, const void *borrowed);
