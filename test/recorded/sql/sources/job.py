from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

spark.sql("SELECT trip_id, tag FROM trips LATERAL VIEW explode(tags) e AS tag").explain()
spark.sql("SELECT e.n, age FROM riders JOIN (SELECT rider_id, n FROM trips LATERAL VIEW OUTER posexplode(tags) p AS n, tag) e USING (rider_id)").explain()
spark.sql("SELECT age FROM riders JOIN range(3, 90) ON id = rider_id").explain()
spark.sql("SELECT age, label FROM riders JOIN VALUES (1, 'a'), (2, 'b') AS v (rider_id, label) USING (rider_id)").explain()
spark.sql("SELECT 1 AS one").explain()
spark.sql("SELECT zone FROM riders TABLESAMPLE (3 ROWS)").explain()
spark.sql("SELECT trip_id FROM trips WHERE day IN (1, 2) AND fare BETWEEN 1.5 AND 3 AND rider_id = 7").explain()
spark.sql("SELECT * FROM (SELECT rider_id, day, fare FROM trips) PIVOT (sum(fare) FOR day IN (1 AS first, 2 AS second))").explain()
