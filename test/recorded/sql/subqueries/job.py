from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

spark.sql("SELECT age FROM riders WHERE rider_id IN (SELECT rider_id FROM trips WHERE fare > 3)").explain()
spark.sql("SELECT age FROM riders WHERE rider_id NOT IN (SELECT rider_id FROM trips)").explain()
spark.sql("SELECT age FROM riders r WHERE EXISTS (SELECT 1 FROM trips t WHERE t.rider_id = r.rider_id)").explain()
spark.sql("SELECT age FROM riders r WHERE NOT EXISTS (SELECT * FROM zones WHERE zone = r.zone AND city = 'a') AND age > 3").explain()
spark.sql("SELECT age FROM riders r WHERE age > 60 OR zone IN (SELECT zone FROM zones)").explain()
spark.sql("SELECT age FROM riders WHERE (rider_id, age) IN (SELECT rider_id, day FROM trips)").explain()
spark.sql("SELECT rider_id FROM riders WHERE age > (SELECT avg(age) FROM riders)").explain()  # prints otherwise
spark.sql("SELECT age, (SELECT max(fare) FROM trips t WHERE t.rider_id = r.rider_id) AS top FROM riders r").explain()
spark.sql("SELECT trip_id FROM trips t WHERE fare > (SELECT avg(fare) FROM trips u WHERE u.rider_id = t.rider_id)").explain()
spark.sql("SELECT age FROM riders r WHERE (SELECT count(*) FROM trips t WHERE t.rider_id = r.rider_id) > 2").explain()
spark.sql("SELECT zone FROM riders GROUP BY zone HAVING count(*) > (SELECT count(*) FROM zones)").explain()
spark.sql("SELECT age FROM riders WHERE EXISTS (SELECT 1 FROM zones)").explain()  # prints otherwise
