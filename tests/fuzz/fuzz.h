/* A libFuzzer target aborts where a property fails, and leaves the rest to the sanitizers. */
#ifndef FUZZ_H
#define FUZZ_H

#include <ingot/autoptr.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
