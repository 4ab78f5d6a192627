from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE orders (order_id BIGINT, cust BIGINT, amount DECIMAL(10,2), price DOUBLE, status STRING, ts TIMESTAMP, tags ARRAY<STRING>, attrs MAP<STRING,STRING>, addr STRUCT<city: STRING, zip: INT>, day DATE) USING parquet PARTITIONED BY (day) CLUSTERED BY (cust) SORTED BY (cust) INTO 8 BUCKETS")
spark.sql("CREATE TABLE customers (cust BIGINT, name STRING, tier INT, active BOOLEAN, joined DATE, country STRING) USING parquet CLUSTERED BY (cust) INTO 8 BUCKETS")
spark.sql("CREATE TABLE events (cust INT, kind STRING, payload STRING, year INT, month INT) USING parquet PARTITIONED BY (year, month)")
o, c, e = spark.table("orders"), spark.table("customers"), spark.table("events")
o.select(F.date_format("ts", "yyyy-MM").alias("m"), F.to_date("ts").alias("d"), F.hour("ts"), F.year("day"), F.dayofweek("day")).explain()
o.groupBy(F.date_trunc("month", "ts").alias("m")).agg(F.round(F.sum("price"), 2).alias("p")).explain()
o.groupBy(F.window("ts", "1 hour"), "status").count().explain()  # prints otherwise
o.groupBy(F.window("ts", "1 hour", "30 minutes")).agg(F.sum("price")).explain()  # prints otherwise
o.filter(F.col("day") >= "2024-01-01").filter(F.col("day") < F.date_add(F.lit("2024-01-01"), 7)).select("cust").explain()
o.filter(F.year("day") == 2024).select("cust").explain()
o.filter(F.to_date("ts") == "2024-03-01").select("cust").explain()
o.filter(F.col("ts") > "2024-03-01").select("cust").explain()
o.filter(F.col("day").cast("string").startswith("2024")).select("cust").explain()
o.filter(F.col("day") > F.expr("DATE'2024-03-01' - INTERVAL 3 DAYS")).select("cust").explain()
o.select(F.datediff("day", F.lit("2020-01-01")).alias("age"), F.unix_timestamp("ts").alias("u"), F.from_unixtime("order_id").alias("f")).explain()
c.select(F.to_date("name", "yyyyMMdd").alias("d"), F.to_timestamp("name").alias("t"), F.months_between("joined", "joined").alias("m")).explain()  # prints otherwise
c.select(F.split("name", ",")[0].alias("a"), F.regexp_replace("name", "a", "b").alias("b"), F.regexp_extract("name", "(a)", 1).alias("c"), F.trim("name").alias("d"), F.substring("name", 1, 2).alias("e")).explain()
c.select(F.concat_ws("-", "name", "tier").alias("a"), F.lpad("name", 3, "0").alias("b"), F.md5("name").alias("c"), F.sha2("name", 256).alias("d"), F.hash("cust").alias("e"), F.xxhash64("cust").alias("f")).explain()
c.filter(F.col("name").like("a%b")).filter(F.col("country").rlike("^U")).select("cust").explain()
c.withColumn("u", F.col("name").rlike("^U")).filter("u").select("cust", "u").explain()
c.withColumn("u", F.regexp_extract("name", "(a)", 1)).filter((F.col("u") == "a") & (F.col("tier") > 1)).explain()
c.filter(F.lower("country").isin("us", "uk")).filter(~F.col("active")).select("cust").explain()
c.filter("active").select("cust").explain()
c.filter(F.col("active") == True).filter(F.length("name") > 3).select("cust").explain()
e.filter((F.col("year") == "2024") & F.col("month").between(1, 3)).select("cust").explain()
e.filter("year * 100 + month >= 202403").select("cust").explain()
e.filter("(year = 2023 AND month > 10) OR (year = 2024 AND kind = 'x')").select("cust").explain()
e.select(F.get_json_object("payload", "$.a").alias("a"), F.from_json("payload", "a INT, b STRING").alias("j")).select("a", "j.b").explain()  # prints otherwise
o.select((F.col("amount") * 2).alias("a"), (F.col("amount") + F.col("price")).alias("b"), (F.col("cust") / 2).alias("c"), F.pmod("cust", F.lit(4)).alias("d"), F.abs("price").alias("e")).explain()
o.filter(F.col("amount") > 100).filter(F.col("price") < 5).select("cust").explain()
o.groupBy("cust").agg(F.sum("amount").alias("s"), F.avg("amount").alias("a")).explain()
o.groupBy("status").agg(F.stddev("price"), F.approx_count_distinct("cust"), F.percentile_approx("price", 0.5), F.collect_set("cust")).explain()
o.groupBy("cust").agg(F.max_by("status", "ts"), F.count_if(F.col("price") > 1), F.sum(F.when(F.col("status") == "ok", 1).otherwise(0))).explain()  # prints otherwise
o.groupBy("cust").agg(F.median("price"), F.last("status", True), F.sum_distinct("price")).explain()
