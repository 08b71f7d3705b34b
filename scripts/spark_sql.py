"""Runs one streaming query, and writes its rows to Kafka. scripts/spark starts it."""

import os
import runpy
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

FILE_MANAGER = (
    "org.apache.spark.sql.execution.streaming.checkpointing"
    ".FileSystemBasedCheckpointFileManager"
)


def main(tables: str, query: str, jars: str, scratch: str) -> None:
    # Spark has its own versions of the other jars that the connector depends on.
    connector = [
        str(jar)
        for jar in Path(jars).iterdir()
        if "kafka" in jar.name or jar.name.startswith("commons-pool2")
    ]
    spark = (
        SparkSession.builder.master("local[*]")
        .config("spark.driver.extraClassPath", os.pathsep.join(connector))
        .config("spark.driver.memory", "4g")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "ERROR")
        .config("spark.sql.warehouse.dir", f"{scratch}/warehouse")
        # The default of 200 would have each micro-batch commit that many state stores.
        .config("spark.sql.shuffle.partitions", "1")
        # Without Hadoop's native library, the default starts several processes for each file.
        .config("spark.sql.streaming.checkpointFileManagerClass", FILE_MANAGER)
        .config("spark.sql.streaming.checkpoint.fileChecksum.enabled", "false")
        .getOrCreate()
    )
    runpy.run_path(tables)
    job = (
        spark.sql(Path(query).read_text(encoding="utf-8-sig"))
        .selectExpr("to_json(struct(*)) AS value")
        .writeStream.format("kafka")
        .option("kafka.bootstrap.servers", os.environ["TRACEKIT_BROKERS"])
        .option("topic", os.environ["TRACEKIT_ANSWERS"])
        .option("checkpointLocation", f"{scratch}/checkpoints")
        .start()
    )
    while job.isActive and job.lastProgress is None:
        time.sleep(0.1)
    if job.isActive:
        print("ready", flush=True)
    job.awaitTermination()


if __name__ == "__main__":
    main(*sys.argv[1:])
