# load STAGE...: runs a pipeline whose one table, bronze.t, has these stages and then appends.
load() {
    {
        printf 'pipeline: files\n%s\ntables:\n  bronze.t:\n    stages:\n' "${TOP:-}"
        printf '      - %s\n' "$@" append
    } >p.yaml
    ingot run ${QUIET--q} p.yaml
}

query() {
    ingot sql --format csv "$1"
}

# show STAGE...: loads a new lake, and prints the table without the file's name.
show() {
    rm -rf lake
    load "$@" && query 'SELECT * EXCEPT (_source_file) FROM bronze.t'
}

rejected() {
    query "SELECT _source_line, _rejection_reason, ${1:-_raw_record} FROM bronze.t_quarantine ORDER BY 1"
}
