# A table of each kind, with each type and key. clients/shop.sql is the same in PostgreSQL.
tables:
  gold.store:
    grain: [store_id]
    columns:
      code: {unique: true, description: As on the door}
      region: {not_null: warn}
    stages:
      - values:
          columns: {store_id: int, tax_id: string, code: string, region: string, Floor Area: int}
          rows: [[1, DE1, a, north, 120], [2, DE2, b, south, 80]]
      - overwrite
  gold.sales:
    description: One row for each line of a receipt
    grain: [line, day]
    columns:
      store_id: {references: gold.store.store_id}
      amount: {not_null: true, description: With tax}
    stages:
      - values:
          columns:
            day: date
            line: int
            store_id: int
            amount: decimal(12,2)
            total: decimal(38,10)
            weight: double
            paid: boolean
            note: string
            sold_at: timestamp
            receipt: binary
            tags: array<string>
          rows:
            - [2024-02-29, 1, 1, 1234567890.12, 1234567890123456789012345678.0123456789, 0.1, true,
               "Grüße, \"€\"", 2024-02-29 23:59:59.123456, 00FF10, '["a","b c"]']
            - [1999-12-31, 9223372036854775807, 2, -0.05, -0.0000000001, -1.5e300, false, "",
               1969-12-31 00:00:00, 7F, "[]"]
            - [2024-03-01, 3, null, 0, null, null, null, null, null, null, null]
      - overwrite
  gold.paid:
    view: true
    description: What has been paid
    stages: [{sql: "SELECT line, amount FROM gold.sales WHERE paid"}]
  silver.order:
    columns: {code: {references: gold.store.code}}
    stages: [{values: {columns: {code: string}, rows: [[a]]}}, overwrite]

access:
  admin: {read: [gold, silver]}
  analyst:
    read: [gold.store, gold.sales]
    rows: {gold.store: region = user_attribute('region')}
    hide: {gold.store: [tax_id]}
    mask: {gold.store: {code: "'***'"}}
