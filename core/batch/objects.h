/* A document as msgpack-c's objects, for a reader that needs few of its values. */
#ifndef BATCH_OBJECTS_H
#define BATCH_OBJECTS_H

#include <ingot/autoptr.h>
#include <msgpack.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(msgpack_unpacked, msgpack_unpacked_destroy)

/* `objects` starts zeroed, and then points into `data`. */
IngotError *objects_unpack(const void *data, size_t size, msgpack_unpacked *objects);

/* These take NULL, and give it for what is missing. */
const msgpack_object *object_get(const msgpack_object *map, const char *key);
size_t object_count(const msgpack_object *list);
const msgpack_object *object_item(const msgpack_object *list, size_t index);
IngotValue *value_from_object(const msgpack_object *object); /* also for what no value holds */

#endif
