from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

spark.sql("SELECT /*+ BROADCAST(zones) */ age FROM riders JOIN zones USING (zone)").explain()
spark.sql("SELECT /*+ BROADCAST(zones) */ age FROM riders JOIN zones z USING (zone)").explain()
spark.sql("SELECT /*+ MAPJOIN(zones) */ age FROM riders JOIN (SELECT * FROM zones) USING (zone)").explain()
spark.sql("SELECT /*+ MERGE(r), BROADCAST(z) */ age FROM riders r JOIN zones z USING (zone) JOIN trips USING (rider_id)").explain()
spark.sql("SELECT /*+ SHUFFLE_HASH(Z) BROADCAST(z) */ age FROM riders r JOIN zones z USING (zone)").explain()
spark.sql("SELECT /*+ SHUFFLE_REPLICATE_NL(default.zones) */ age FROM riders JOIN default.zones USING (zone)").explain()
spark.sql("WITH z AS (SELECT * FROM zones) SELECT /*+ BROADCAST(z) */ age FROM riders JOIN z USING (zone)").explain()
spark.sql("SELECT age FROM riders JOIN (SELECT /*+ BROADCAST */ * FROM zones) USING (zone)").explain()
spark.sql("SELECT /*+ COALESCE(2), REPARTITION(9, zone) */ * FROM riders").explain()
spark.sql("SELECT /*+ REPARTITION_BY_RANGE(3, age) */ * FROM riders").explain()
spark.sql("SELECT /*+ REBALANCE(zone) */ * FROM riders").explain()
spark.sql("SELECT /*+ REPARTITION(4) */ zone, count(*) AS n FROM riders GROUP BY zone ORDER BY n").explain()
