/* UNIT_TEST(suite, name) { ... } defines a CUnit test and registers it. */
#ifndef UNIT_H
#define UNIT_H

#include <CUnit/CUnit.h>
#include <ingot/autoptr.h>

void unit_register(const char *suite, const char *name, CU_TestFunc test);
/* Prints and frees the error, if any; true when there was none. */
bool unit_succeeded(IngotError *error);
/* True when the error's text holds `part`; frees it. */
bool unit_failed_with(IngotError *error, const char *part);

#define ASSERT_OK(call) CU_ASSERT_FATAL(unit_succeeded(call))
#define ASSERT_FAILS(call, part) CU_ASSERT(unit_failed_with(call, part))

#define UNIT_TEST(suite, name)                                                                     \
    static void suite##_##name(void);                                                              \
    __attribute__((constructor)) static void register_##suite##_##name(void)                       \
    {                                                                                              \
        unit_register(#suite, #name, suite##_##name);                                              \
    }                                                                                              \
    static void suite##_##name(void)

#endif
