/* ROWS and RANGE frames: reading them, and finding each row's. */
#include "window.h"
#include <ingot/kit/decimal.h>

/* Coordinates rise along the order. NULL keys lie beyond any that a distance can reach. */
#define NULL_COORDINATE ((((IngotWide)1 << 126) - 1) * 2 + 1)
#define FARTHEST (NULL_COORDINATE - 1)

static bool is_time(IngotType type)
{
    return type.id == INGOT_DATE || type.id == INGOT_TIMESTAMP;
}

static bool is_exact(IngotType type)
{
    return type.id == INGOT_INT || type.id == INGOT_DECIMAL;
}

static IngotError *bind_interval(const IngotScope *scope, const IngotSyntax *interval,
                                 IngotType key, int sign, Edge *edge)
{
    if (!is_time(key)) {
        return ingot_error("an interval needs RANGE over a date or timestamp");
    }
    if (interval->months < 0 || interval->micros < 0) {
        return ingot_error("a frame's distance cannot be negative");
    }
    edge->months = sign * interval->months;
    if (interval->postgres && key.id == INGOT_TIMESTAMP &&
        !(interval->flags & INGOT_SYNTAX_ELAPSED)) {
        edge->days = sign * interval->micros / INGOT_MICROS_PER_DAY;
    }
    edge->distance = sign * interval->micros - edge->days * INGOT_MICROS_PER_DAY;
    if (key.id != INGOT_TIMESTAMP || !(edge->months || edge->days)) {
        return NULL;
    }
    return ingot_zone_bind_for(scope->bind, interval->postgres, key, &edge->zone);
}

static IngotError *bind_number(const IngotColumn *value, IngotType key, int sign,
                               IngotRounding inward, Edge *edge)
{
    if (!value || ingot_column_is_null(value, 0) ||
        !(is_exact(value->type) || value->type.id == INGOT_DOUBLE)) {
        return ingot_error("a frame's distance must be a constant number or an interval");
    }
    bool exact = is_exact(value->type);
    IngotWide unscaled = exact ? ingot_column_wide(value, 0) : 0;
    double real = exact ? ingot_decimal_to_double(unscaled, value->type.scale)
                        : ingot_column_double(value, 0);
    if (!(real >= 0)) {
        return ingot_error("a frame's distance cannot be negative");
    }
    edge->real_distance = sign * real;
    if (edge->kind == EDGE_ROWS) {
        edge->distance = sign * unscaled;
        return value->type.id == INGOT_INT ? NULL : ingot_error("ROWS needs a whole number");
    }
    if (key.id == INGOT_DATE && value->type.id == INGOT_INT) {
        edge->distance = sign * unscaled * INGOT_MICROS_PER_DAY;
        return NULL;
    }
    if (key.id == INGOT_DOUBLE ||
        (is_exact(key) && exact &&
         ingot_decimal_rescale(sign * unscaled, value->type.scale, inward,
                               ingot_type_decimal(INGOT_MAX_PRECISION, key.scale),
                               &edge->distance))) {
        return NULL;
    }
    IngotError *error =
        ingot_error("this distance does not suit an order of type %s", ingot_type_name(key));
    return is_time(key) ? ingot_error_hint(error, "write it as INTERVAL 7 DAYS") : error;
}

static int direction(const IngotSyntax *bound)
{
    return bound->flags & INGOT_SYNTAX_PRECEDING ? -1 : !!(bound->flags & INGOT_SYNTAX_FOLLOWING);
}

static IngotError *bind_edge(const IngotScope *scope, const IngotSyntax *over, bool is_end,
                             IngotType key, Edge *edge)
{
    const IngotSyntax *bound = over->items[2 + is_end];
    bool range = over->flags & INGOT_SYNTAX_RANGE;
    int sign = direction(bound);
    if (sign == 0) {
        edge->kind = range ? EDGE_PEERS : EDGE_ROWS;
        return NULL;
    }
    const IngotSyntax *distance = bound->items[0];
    if (!distance) {
        edge->kind = EDGE_PARTITION;
        return (sign > 0) == is_end ? NULL : ingot_error("the frame ends before it starts");
    }
    edge->kind = range ? EDGE_RANGE : EDGE_ROWS;
    if (range && !key.id) {
        return ingot_error("RANGE with a distance needs exactly one ORDER BY key");
    }
    if (distance->kind == INGOT_SYNTAX_INTERVAL) {
        return bind_interval(scope, distance, range ? key : (IngotType){0}, sign, edge);
    }
    const IngotExpr *expr;
    INGOT_TRY(ingot_expr_bind(scope, distance, &expr));
    return bind_number(ingot_expr_constant(expr), key, sign,
                       is_end ? INGOT_ROUND_FLOOR : INGOT_ROUND_CEILING, edge);
}

IngotError *frame_bind(const IngotScope *scope, const IngotSyntax *over, IngotType key_type,
                       Function *function)
{
    if (!over->items[2]) {
        function->end.kind = over->items[1]->count > 0 ? EDGE_PEERS : EDGE_PARTITION;
        return NULL;
    }
    if (direction(over->items[2]) > direction(over->items[3])) {
        return ingot_error_at(ingot_error("the frame ends before it starts"), scope->source,
                              over->items[2]->offset);
    }
    INGOT_TRY(ingot_error_at(bind_edge(scope, over, false, key_type, &function->start),
                             scope->source, over->items[2]->offset));
    return ingot_error_at(bind_edge(scope, over, true, key_type, &function->end), scope->source,
                          over->items[3]->offset);
}

Framer framer_new(Sorted *sorted, const Pass *pass, const Function *function)
{
    const IngotSortKey *key = &pass->order.keys[pass->partition_keys];
    return (Framer){
        .function = function,
        .key = key,
        .current = reader_new(sorted, &key->column, 1),
        .edges = {reader_new(sorted, &key->column, 1), reader_new(sorted, &key->column, 1)}};
}

void framer_clear(Framer *framer)
{
    reader_clear(&framer->current);
    reader_clear(&framer->edges[0]);
    reader_clear(&framer->edges[1]);
}

static IngotWide move_clock(int64_t micros, int64_t months, int64_t days, const IngotZone *zone)
{
    int64_t wall = zone ? ingot_zone_to_wall(zone, micros) : micros;
    int32_t day;
    if (!ingot_date_add_months(ingot_time_day(wall), months, &day)) {
        return months < 0 ? INT64_MIN : INT64_MAX;
    }
    wall = (day + days) * INGOT_MICROS_PER_DAY + ingot_time_of_day(wall);
    return zone ? ingot_zone_from_wall(zone, wall) : wall;
}

/* The coordinate of the point that lies the edge's distance from a key. */
static inline IngotWide coordinate(const IngotColumn *keys, size_t row, const IngotSortKey *key,
                                   const Edge *edge)
{
    int sign = key->descending ? -1 : 1;
    if (ingot_column_is_null(keys, row)) {
        return key->nulls_last ? NULL_COORDINATE : -NULL_COORDINATE;
    }
    if (keys->type.id == INGOT_DOUBLE) {
        double point = ingot_column_double(keys, row) + sign * edge->real_distance;
        return sign * (IngotWide)ingot_sort_word_of_double(point);
    }
    IngotWide point = ingot_column_wide(keys, row);
    if (keys->type.id == INGOT_DATE) {
        point *= INGOT_MICROS_PER_DAY;
    }
    if (edge->months || edge->days) {
        point = move_clock((int64_t)point, sign * edge->months, sign * edge->days, edge->zone);
    }
    if (__builtin_add_overflow(sign * point, edge->distance, &point)) {
        return edge->distance < 0 ? -FARTHEST : FARTHEST;
    }
    return CLAMP(point, -FARTHEST, FARTHEST);
}

static inline IngotError *lies_before(Framer *framer, bool is_end, int64_t position,
                                      IngotWide target, bool *before)
{
    static const Edge here;
    Reader *reader = &framer->edges[is_end];
    size_t row;
    INGOT_TRY(reader_seek(reader, position, &row));
    IngotWide point = coordinate(reader->columns[0], row, framer->key, &here);
    *before = is_end ? point <= target : point < target;
    return NULL;
}

static IngotError *move_range_edge(Framer *framer, const Edge *edge, bool is_end, int64_t current,
                                   Extent partition)
{
    size_t row;
    INGOT_TRY(reader_seek(&framer->current, current, &row));
    IngotWide target = coordinate(framer->current.columns[0], row, framer->key, edge);
    int64_t position = MAX(framer->positions[is_end], partition.first);
    bool before;
    /* A month before both 30 and 31 March is 28 February, so there the edge steps back. */
    for (; (edge->months || edge->days) && position > partition.first; position--) {
        INGOT_TRY(lies_before(framer, is_end, position - 1, target, &before));
        if (before) {
            break;
        }
    }
    for (; position < partition.end; position++) {
        INGOT_TRY(lies_before(framer, is_end, position, target, &before));
        if (!before) {
            break;
        }
    }
    framer->positions[is_end] = position;
    return NULL;
}

static inline IngotError *find_edge(Framer *framer, const Edge *edge, bool is_end, const Span *span,
                                    size_t i, int64_t *position)
{
    Extent partition = span->partitions[i];
    int64_t current = span->first + (int64_t)i;
    switch (edge->kind) {
    case EDGE_PARTITION:
        *position = is_end ? partition.end : partition.first;
        break;
    case EDGE_PEERS:
        *position = is_end ? span->peers[i].end : span->peers[i].first;
        break;
    case EDGE_ROWS:
        *position = CLAMP(current + is_end + edge->distance, partition.first, partition.end);
        break;
    case EDGE_RANGE:
        if (current == span->peers[i].first) {
            INGOT_TRY(move_range_edge(framer, edge, is_end, current, partition));
        }
        *position = framer->positions[is_end];
    }
    return NULL;
}

IngotError *framer_frames(Framer *framer, const Span *span, Extent *frames)
{
    for (size_t i = 0; i < span->count; i++) {
        INGOT_TRY(find_edge(framer, &framer->function->start, false, span, i, &frames[i].first));
        INGOT_TRY(find_edge(framer, &framer->function->end, true, span, i, &frames[i].end));
        frames[i].end = MAX(frames[i].end, frames[i].first);
    }
    return NULL;
}
