// Tiny programs for the simulator's checkers: each mistake beside a harmless look-alike.
//
// A scenario says what it expects: nothing, or one kind of finding. A finding in device code must
// lie on lines that are marked "<- fault".
#pragma once

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "grader/protocol/record.h"

enum { NO_FINDING = FINDING_KIND_COUNT };

struct scenario {
    const char *name;
    void (*run)(void);
    int kind;
    enum severity severity;
    const char *message_part; // of the first finding, or of its hint
    bool is_program;          // and not a problem set's case
};

int scenario_add(struct scenario scenario);

#ifdef __cplusplus
}

#define SCENARIO(name, ...)                                                \
    static void name(void);                                                \
    static int name##_is_added = scenario_add({#name, name, __VA_ARGS__}); \
    static void name(void)

#define EXPECT(name, kind, severity, message_part) \
    SCENARIO(name, kind, severity, message_part, false)
#define HARMLESS(name) EXPECT(name, NO_FINDING, SEVERITY_ERROR, "")
#define MISTAKE(name, kind, message_part) EXPECT(name, FINDING_##kind, SEVERITY_ERROR, message_part)

// The same for a whole program, as `cs344 check` runs it.
#define PROGRAM(name, kind, severity, message_part) \
    SCENARIO(name, kind, severity, message_part, true)
#define HARMLESS_PROGRAM(name) PROGRAM(name, NO_FINDING, SEVERITY_ERROR, "")
#define MISTAKEN_PROGRAM(name, kind, message_part) \
    PROGRAM(name, FINDING_##kind, SEVERITY_ERROR, message_part)
#define DOUBTFUL_PROGRAM(name, kind, message_part) \
    PROGRAM(name, FINDING_##kind, SEVERITY_WARNING, message_part)
// A warning, unless the program goes on to fail.
#define SUSPECT_PROGRAM(name, kind, message_part) \
    PROGRAM(name, FINDING_##kind, SEVERITY_ERROR_IF_WRONG, message_part)

#define REQUIRE(condition)                                                           \
    do {                                                                             \
        if (!(condition)) {                                                          \
            fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition); \
            exit(EXIT_FAILURE);                                                      \
        }                                                                            \
    } while (0)

template <typename T = int> static T *garbage(size_t count)
{
    T *values;
    REQUIRE(cudaMalloc(&values, count * sizeof(T)) == cudaSuccess);
    return values;
}

template <typename T = int> static T *zeros(size_t count)
{
    T *values = garbage<T>(count);
    REQUIRE(cudaMemset(values, 0, count * sizeof(T)) == cudaSuccess);
    return values;
}

// 0, 1, 2, ...
template <typename T = int> static T *counting(size_t count)
{
    T *values = garbage<T>(count), *host = (T *)malloc(count * sizeof(T));
    for (size_t i = 0; i < count; i++)
        host[i] = (T)(unsigned)i;
    REQUIRE(cudaMemcpy(values, host, count * sizeof(T), cudaMemcpyHostToDevice) == cudaSuccess);
    free(host);
    return values;
}

template <typename T> static T fetch(const T *value)
{
    T copy;
    REQUIRE(cudaMemcpy(&copy, value, sizeof copy, cudaMemcpyDeviceToHost) == cudaSuccess);
    return copy;
}
#endif
