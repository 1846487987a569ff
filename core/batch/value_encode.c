/* Values as MessagePack and as JSON. */
#include "batch/objects.h"
#include "batch/private.h"

#include <ingot/cluster.h>
#include <ingot/outside.h>
#include <msgpack.h>
#include <yajl/yajl_gen.h>

static void pack_text(msgpack_packer *packer, const char *text)
{
    g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    const char *valid = mended ? mended : text;
    msgpack_pack_str_with_body(packer, valid, strlen(valid));
}

static void pack_value(msgpack_packer *packer, const IngotValue *value)
{
    size_t count = ingot_value_count(value);
    switch (ingot_value_kind(value)) {
    case INGOT_VALUE_NULL:
        msgpack_pack_nil(packer);
        break;
    case INGOT_VALUE_TEXT:
        pack_text(packer, value->text);
        break;
    case INGOT_VALUE_INT:
        msgpack_pack_int64(packer, ingot_value_int(value));
        break;
    case INGOT_VALUE_BOOLEAN:
        (ingot_value_boolean(value) ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case INGOT_VALUE_LIST:
        msgpack_pack_array(packer, count);
        break;
    case INGOT_VALUE_MAP:
        msgpack_pack_map(packer, count);
        break;
    }
    for (size_t i = 0; i < count; i++) {
        if (value->kind == INGOT_VALUE_MAP) {
            pack_text(packer, ingot_value_key(value, i));
        }
        pack_value(packer, ingot_value_item(value, i));
    }
}

GBytes *value_pack(const IngotValue *value)
{
    msgpack_sbuffer buffer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer packer;
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    pack_value(&packer, value);
    return g_bytes_new_with_free_func(buffer.data, buffer.size, free, buffer.data);
}

void *ingot_value_to_msgpack(const IngotValue *value, size_t *bytes)
{
    return g_bytes_unref_to_data(value_pack(value), bytes);
}

IngotValue *value_from_object(const msgpack_object *object)
{
    g_autoptr(IngotValue) value = NULL;
    if (!object) {
        return NULL;
    }
    switch (object->type) {
    case MSGPACK_OBJECT_NIL:
        return ingot_value_new(INGOT_VALUE_NULL);
    case MSGPACK_OBJECT_BOOLEAN:
        return ingot_value_new_boolean(object->via.boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return ingot_value_new_int(object->via.i64);
    case MSGPACK_OBJECT_STR:
        value = ingot_value_new(INGOT_VALUE_TEXT);
        value->text =
            g_strndup(object->via.str.size ? object->via.str.ptr : "", object->via.str.size);
        break;
    case MSGPACK_OBJECT_ARRAY:
        value = ingot_value_new(INGOT_VALUE_LIST);
        for (size_t i = 0; i < object->via.array.size; i++) {
            IngotValue *item = value_from_object(&object->via.array.ptr[i]);
            if (!item) {
                return NULL;
            }
            ingot_value_append(value, item);
        }
        break;
    case MSGPACK_OBJECT_MAP:
        value = ingot_value_new(INGOT_VALUE_MAP);
        for (size_t i = 0; i < object->via.map.size; i++) {
            g_autoptr(IngotValue) key = value_from_object(&object->via.map.ptr[i].key);
            IngotValue *item =
                key && key->text ? value_from_object(&object->via.map.ptr[i].val) : NULL;
            if (!item) {
                return NULL;
            }
            ingot_value_set(value, key->text, item);
        }
        break;
    default:
        break;
    }
    return g_steal_pointer(&value);
}

static IngotError *malformed(void)
{
    return ingot_error("the MessagePack document is malformed");
}

IngotError *objects_unpack(const void *data, size_t size, msgpack_unpacked *objects)
{
    INGOT_TRY(document_check(data, size, NULL));
    return msgpack_unpack_next(objects, data, size, NULL) > 0 ? NULL : malformed();
}

IngotError *value_unpack(const void *data, size_t size, IngotValue **value)
{
    g_auto(msgpack_unpacked) objects = {0};
    INGOT_TRY(objects_unpack(data, size, &objects));
    *value = value_from_object(&objects.data);
    return *value ? NULL : malformed();
}

const msgpack_object *object_get(const msgpack_object *map, const char *key)
{
    for (size_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object *name = &map->via.map.ptr[i].key;
        if (name->type == MSGPACK_OBJECT_STR && name->via.str.size == strlen(key) &&
            memcmp(name->via.str.ptr, key, strlen(key)) == 0) {
            return &map->via.map.ptr[i].val;
        }
    }
    return NULL;
}

size_t object_count(const msgpack_object *list)
{
    return list && list->type == MSGPACK_OBJECT_ARRAY ? list->via.array.size : 0;
}

const msgpack_object *object_item(const msgpack_object *list, size_t index)
{
    return index < object_count(list) ? &list->via.array.ptr[index] : NULL;
}

static void generate_text(yajl_gen json, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    yajl_gen_string(json, (const unsigned char *)valid, strlen(valid));
}

static void generate(yajl_gen json, const IngotValue *value)
{
    bool is_map = ingot_value_kind(value) == INGOT_VALUE_MAP;
    switch (ingot_value_kind(value)) {
    case INGOT_VALUE_NULL:
        yajl_gen_null(json);
        break;
    case INGOT_VALUE_TEXT:
        generate_text(json, value->text);
        break;
    case INGOT_VALUE_INT:
        yajl_gen_integer(json, ingot_value_int(value));
        break;
    case INGOT_VALUE_BOOLEAN:
        yajl_gen_bool(json, ingot_value_boolean(value));
        break;
    case INGOT_VALUE_LIST:
    case INGOT_VALUE_MAP:
        (is_map ? yajl_gen_map_open : yajl_gen_array_open)(json);
        for (size_t i = 0; i < ingot_value_count(value); i++) {
            if (is_map) {
                generate_text(json, ingot_value_key(value, i));
            }
            generate(json, ingot_value_item(value, i));
        }
        (is_map ? yajl_gen_map_close : yajl_gen_array_close)(json);
        break;
    }
}

char *ingot_value_to_json(const IngotValue *value)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    generate(json, value);
    const unsigned char *text;
    size_t length;
    yajl_gen_get_buf(json, &text, &length);
    char *copy = g_strndup((const char *)text, length);
    yajl_gen_free(json);
    return copy;
}

IngotValue *ingot_value_of_bytes(const void *bytes, size_t size)
{
    g_autofree char *text = g_base64_encode(bytes, size);
    return ingot_value_new_text(text);
}

void *ingot_value_to_bytes(const IngotValue *value, size_t *size)
{
    const char *text = ingot_value_text(value) ? ingot_value_text(value) : "";
    size_t length = strlen(text);
    void *bytes = ingot_alloc(length / 4 * 3 + 3);
    *size = g_base64_decode_step(text, length, bytes, &(int){0}, &(guint){0});
    return bytes;
}
