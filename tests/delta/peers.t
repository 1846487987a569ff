# delta-rs and ClickHouse read each version that Ingot writes, and Ingot each that delta-rs writes.
# suite: peers
# modes: default
$ . $HERE/helpers.sh; every_type; nested_types a-b
$ export NODE_PATH=${NODE_PATH:-$PEERS/../npm/node_modules}
$ PYTHONPATH=$HERE:$HERE/../parquet $PEERS/bin/python -B $HERE/peers.py
$ find theirs/_delta_log -name '*checkpoint.0*' | wc -l
2
