for_each:
  - list: sources
    as: source
    defaults: &defaults {types: {}, clean: {}, rules: {}, conserve: {}}
    tables:
      "silver.${source.name}":
        description: Typed and valid; for each key, the row that its source modified last
        grain: "${source.key}"
        conserve: "${source.conserve}"
        stages:
          - &read {read: {table: "bronze.${source.name}", rows: new}}
          - &cast
            cast:
              columns: {"<<": "${source.types}", source_modified_at: timestamp}
              decimal_mark: "."
              date_order: ymd
          - &clean {derive: "${source.clean}"}
          - &expect
            expect:
              "<<": "${source.rules}"
              null_source_modified_at: source_modified_at IS NOT NULL
          - &unstamp {select: ["* EXCEPT (_source_system, _batch_id, _run_id, _ingested_at)"]}
          - merge: {key: "${source.key}", order: source_modified_at}

  - list: sources
    as: source
    where: {versions: true}
    defaults: *defaults
    tables:
      "silver.${source.name}_versions":
        description: "Every valid ${source.name} row, not only the latest"
        grain: &version ["${source.key}", source_modified_at]
        stages:
          - *read
          - *cast
          - *clean
          - *expect
          - *unstamp
          - merge: {key: *version, order: source_modified_at}
