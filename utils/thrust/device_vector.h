// Thrust's own <thrust/device_vector.h>, and headers that old files expect to come with it.
// As in functional.h, there must be no #pragma once.
#pragma GCC system_header

#include_next <thrust/device_vector.h>

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/sequence.h>
