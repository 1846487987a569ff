/* A record's description, from a copybook or from the option `fields`, as a tree of items. */
#ifndef READ_FIXED_COPYBOOK_H
#define READ_FIXED_COPYBOOK_H

#include "cell.h"

typedef struct Item Item;

struct Item {
    char *name; /* NULL for a FILLER */
    int line;
    int level;
    Item *parent;
    GPtrArray *children;

    char *picture;
    const struct Usage *usage; /* its own, or its group's; NULL is DISPLAY */
    bool is_synchronized;
    char *redefines;
    size_t least, occurs; /* `occurs` is 0 if it is no table */
    char *depends_on;

    Cell cell; /* of a group, only the sign's clause */
    /* The first of the siblings that share its bytes, as by REDEFINES; it may be itself. */
    const Item *original;
    size_t offset; /* in the first element of each table that it is in */
    size_t size;   /* of one element */
    bool has_fields;
    const char *source; /* of the root: the copybook's name, or NULL */
};

/* The root is a group of the records, which all start at 0. */
IngotError *copybook_read(IngotBind *bind, const char *path, Item **result);
IngotError *copybook_from_fields(const IngotValue *fields, Item **result);
void item_free(Item *item);

/* Puts the item's line and name in front of `error`. */
IngotError *item_error(const Item *item, IngotError *error);
/* Whether `name`, which may be qualified as in `CODE OF HEADER`, can mean the item. */
bool item_is_named(const Item *item, const char *name);
/* The field of that name that is nearest to `scope`. */
IngotError *item_find(const Item *scope, const char *name, const Item **found);

/* storage.c */
typedef struct Usage {
    const char *name;
    CellKind kind; /* CELL_TEXT for DISPLAY, where the picture says */
    bool is_native;
    bool is_refused;
    size_t size; /* of one that is refused, if a FILLER may have it */
} Usage;

const Usage *usage_find(const char *word); /* or NULL */
/* Gives every item its cell, offset and size. */
IngotError *items_place(Item *root);
/* The first field that a compiler which aligns eight bytes to 8 puts elsewhere, or NULL. */
const Item *items_find_unaligned(const Item *item);

#endif
