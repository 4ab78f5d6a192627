from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

spark.sql("SELECT t.trip_id, r.* FROM trips t FULL JOIN riders r USING (rider_id)").explain()
spark.sql("SELECT * FROM trips NATURAL JOIN riders NATURAL LEFT JOIN zones").explain()
spark.sql("SELECT city, fare FROM trips t, zones z, riders r WHERE t.rider_id = r.rider_id AND r.zone = z.zone").explain()
spark.sql("SELECT trip_id FROM trips t JOIN (riders r JOIN zones z ON r.zone = z.zone) ON t.rider_id = r.rider_id").explain()
spark.sql("SELECT age FROM riders r ANTI JOIN trips t ON t.rider_id = r.rider_id AND day > 3").explain()
spark.sql("SELECT age, city FROM riders CROSS JOIN zones").explain()
spark.sql("SELECT a.age FROM riders a JOIN riders b ON a.rider_id = b.rider_id AND a.age < b.age").explain()
spark.sql("SELECT age FROM riders r LEFT JOIN zones z ON r.zone <=> z.zone").explain()
spark.sql("SELECT age FROM riders r LEFT JOIN trips t ON age BETWEEN day AND day + 3").explain()
