"""Ingot and PySpark on the same two executors, once they have started. It prints their seconds.

Usage: cluster_spark.py LANDING FOLDER
"""

import json
import time
from pathlib import Path

import ingot  # type: ignore[import]
import lakehouse_pyspark as peer
from pyspark.sql import SparkSession  # type: ignore[import]

PIPELINE = Path(__file__).resolve().parent.parent / "pipelines/lakehouse"

peer.SETTINGS |= {"spark.master": "local-cluster[2,1,3072]", "spark.executor.memory": "3g"}
spark = SparkSession.builder.config(map=peer.SETTINGS).getOrCreate()
spark.range(1000).selectExpr("sum(id)").collect()
spark.sparkContext.parallelize([0, 1], 2).count()

started = time.perf_counter()
ingot.run(PIPELINE, lake=peer.LAKE / "ingot", params={"landing": peer.LANDING}, spark=spark)
between = time.perf_counter()
peer.main()
print(json.dumps({"Ingot": between - started, "PySpark": time.perf_counter() - between}))
