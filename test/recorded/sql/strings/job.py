from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

key, table = "rider_id", "riders"
spark.sql(f"SELECT age FROM trips JOIN {table} USING ({key})").explain()
spark.sql("SELECT age FROM {} WHERE ".format(table) + "zone = \'a\'\n" "AND age > %d" % 3).explain()
spark.sql("SELECT trip_id FROM trips WHERE day = :day AND rider_id = :rider", args={"day": 3, "rider": 7}).explain()
spark.sql("SELECT trip_id FROM trips WHERE day = ?", args=[3]).explain()
spark.sql("SELECT age FROM IDENTIFIER(:name) GROUP BY age", args={"name": table}).explain()
adults = spark.table("riders").where("age >= 18")
spark.sql("SELECT zone FROM {adults} a JOIN trips USING (rider_id) WHERE day = {day}", adults=adults, day=3).explain()
adults.selectExpr("rider_id AS k", "CAST(age AS BIGINT) + 1 AS n").join(spark.table("trips"), F.expr("k = rider_id")).explain()
spark.createDataFrame([(1, "a")], "rider_id LONG, note: STRING").join(adults, "rider_id").explain()
