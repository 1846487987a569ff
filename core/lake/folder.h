/* The file system, as a store. */
#ifndef LAKE_FOLDER_H
#define LAKE_FOLDER_H

#include <ingot/store.h>

IngotStore *folder_store_new(void);

#endif
