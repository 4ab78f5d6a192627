from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

spark.sql("WITH s (k, total) AS (SELECT rider_id, sum(fare) FROM trips GROUP BY rider_id) SELECT * FROM s JOIN riders ON k = rider_id").explain()
spark.sql("WITH a AS (SELECT * FROM riders WHERE age > 3), b AS (SELECT rider_id FROM a) SELECT zone FROM a JOIN b USING (rider_id)").explain()
spark.sql("WITH riders AS (SELECT rider_id FROM riders WHERE age > 3) SELECT * FROM riders").explain()
spark.sql("WITH a AS (SELECT * FROM riders) SELECT zone FROM a x WHERE EXISTS (SELECT 1 FROM a WHERE a.zone = x.zone AND a.age > x.age)").explain()
spark.sql("SELECT * FROM (WITH z AS (SELECT zone FROM zones) SELECT DISTINCT zone FROM z) JOIN riders USING (zone)").explain()
