from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
    .config("spark.sql.catalog.lake.type", "hadoop")
    .config("spark.sql.catalog.lake.warehouse", "lake")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
spark.sql("CREATE TABLE lake.db.trips (trip_id BIGINT, rider_id BIGINT) USING iceberg PARTITIONED BY (bucket(4, rider_id))")
spark.sql("CREATE TABLE lake.db.riders (rider_id BIGINT, score BIGINT) CLUSTERED BY (rider_id) INTO 4 BUCKETS")
spark.sql("INSERT INTO lake.db.trips SELECT id, id % 20 FROM range(40)")
spark.sql("INSERT INTO lake.db.riders SELECT id, id FROM range(20)")
spark.sql("USE lake.db")
spark.sql("SELECT * FROM trips JOIN riders USING (rider_id)").explain()  # expect: storage-partitioned-join-off
spark.sql("SET spark.sql.sources.v2.bucketing.enabled = true")
spark.sql("SET `spark.sql.iceberg.planning.preserve-data-grouping` = true")
spark.sql("SELECT * FROM trips JOIN riders USING (rider_id)").explain()  # expect: none
