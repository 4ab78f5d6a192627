from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

spark.sql("SELECT zone FROM riders UNION ALL SELECT zone FROM zones UNION ALL SELECT city FROM zones").explain()
spark.sql("SELECT zone FROM riders UNION SELECT zone FROM zones UNION SELECT city FROM zones").explain()
spark.sql("SELECT zone FROM riders INTERSECT SELECT zone FROM zones").explain()
spark.sql("SELECT zone FROM riders EXCEPT SELECT zone FROM zones INTERSECT SELECT city FROM zones").explain()
spark.sql("SELECT zone FROM riders EXCEPT ALL SELECT zone FROM zones").explain()
spark.sql("(SELECT age FROM riders LIMIT 3) UNION ALL SELECT trip_id FROM trips ORDER BY 1").explain()
