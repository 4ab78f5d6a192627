from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE orders (order_id BIGINT, cust BIGINT, amount DECIMAL(10,2), price DOUBLE, status STRING, ts TIMESTAMP, tags ARRAY<STRING>, attrs MAP<STRING,STRING>, addr STRUCT<city: STRING, zip: INT>, day DATE) USING parquet PARTITIONED BY (day) CLUSTERED BY (cust) SORTED BY (cust) INTO 8 BUCKETS")
spark.sql("CREATE TABLE customers (cust BIGINT, name STRING, tier INT, active BOOLEAN, joined DATE, country STRING) USING parquet CLUSTERED BY (cust) INTO 8 BUCKETS")
spark.sql("CREATE TABLE events (cust INT, kind STRING, payload STRING, year INT, month INT) USING parquet PARTITIONED BY (year, month)")
o, c, e = spark.table("orders"), spark.table("customers"), spark.table("events")
up = F.udf(lambda s: s.upper())
c.withColumn("u", up("name")).filter("u = 'A'").join(o.select("cust"), "cust").explain()
c.withColumn("u", up("name")).filter("tier = 1 AND u = 'A'").select("u").explain()
c.join(o.select("cust", "status"), up("name") == F.col("status")).explain()
c.groupBy(up("name").alias("u")).count().explain()
c.groupBy("cust").agg(up(F.max("name")).alias("u")).join(o.select("cust"), "cust").explain()
c.select(up(up("name")).alias("a"), up("country").alias("b")).limit(3).explain()
c.orderBy(up("name")).select("cust").explain()
c.select(F.udf(lambda s: s, useArrow=True)("name").alias("a")).explain()  # prints otherwise
c.select(F.pandas_udf(lambda s: s, "string")("name").alias("a"), up("name").alias("b")).explain()  # prints otherwise
c.groupBy("cust").cogroup(o.select("cust", "price").groupBy("cust")).applyInPandas(lambda a, b: a, "cust long").explain()
c.select("cust").mapInArrow(lambda b: b, "cust long").groupBy("cust").count().explain()
c.withColumn("r", F.rand(1)).filter("r < 0.5").filter("cust = 3").select("cust").explain()
c.withColumn("f", F.input_file_name()).withColumn("p", F.spark_partition_id()).groupBy("p").count().explain()
c.orderBy(F.rand(1)).limit(5).explain()
c.withColumn("id", F.row_number().over(Window.orderBy(F.monotonically_increasing_id()))).select("id").explain()
c.withColumn("id", F.row_number().over(Window.orderBy(F.lit(1)))).select("id").explain()
