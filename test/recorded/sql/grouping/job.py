from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

spark.sql("SELECT zone, age, count(*) AS n FROM riders GROUP BY ROLLUP (zone, age)").explain()
spark.sql("SELECT zone, age, grouping(zone) AS g, count(*) AS n FROM riders GROUP BY zone, age WITH CUBE").explain()
spark.sql("SELECT zone, age, max(rider_id) AS n FROM riders GROUP BY GROUPING SETS ((zone, age), (age), ())").explain()
spark.sql("SELECT zone, age, max(rider_id) AS n FROM riders GROUP BY zone, CUBE (age)").explain()
spark.sql("SELECT age % 10 AS digit, count(*) AS n FROM riders GROUP BY digit HAVING n > 1").explain()
spark.sql("SELECT rider_id, day, sum(fare) AS total FROM trips GROUP BY ALL").explain()
spark.sql("SELECT zone FROM riders GROUP BY 1 HAVING max(age) > 30 ORDER BY zone DESC").explain()
spark.sql("SELECT zone FROM riders GROUP BY 1 ORDER BY min(age)").explain()
spark.sql("SELECT count(*) FILTER (WHERE age > 3) AS n FROM riders").explain()
spark.sql("SELECT count(DISTINCT age) AS a, sum(DISTINCT age) AS b FROM riders").explain()
spark.sql("SELECT DISTINCT rider_id FROM trips").explain()
