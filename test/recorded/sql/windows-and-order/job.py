from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

spark.sql("SELECT trip_id, sum(fare) OVER w AS s, rank() OVER w AS n FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY day)").explain()
spark.sql("SELECT avg(fare) OVER (PARTITION BY day ORDER BY trip_id ROWS 2 PRECEDING) AS a, lag(fare) OVER (PARTITION BY rider_id ORDER BY day) AS b FROM trips").explain()
spark.sql("SELECT zone, rank() OVER (ORDER BY count(*) DESC) AS n FROM riders GROUP BY zone").explain()
spark.sql("SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY zone ORDER BY age) AS n FROM riders) WHERE n = 1").explain()
spark.sql("SELECT * FROM riders CLUSTER BY zone").explain()
spark.sql("SELECT zone FROM riders SORT BY age DESC NULLS FIRST").explain()
spark.sql("SELECT zone, age FROM riders ORDER BY 2 DESC, 1 LIMIT 5").explain()
spark.sql("SELECT zone, age FROM riders ORDER BY ALL").explain()
spark.sql("SELECT * FROM riders LIMIT 5 OFFSET 2").explain()
spark.sql("SELECT age + 1 AS next, next * 2 AS twice FROM riders").explain()
