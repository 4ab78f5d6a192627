from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
sales = spark.range(0, 60, 1, 1).select(
    F.col("id").alias("sale_id"),
    (F.col("id") % 20).alias("shop"),
    (F.col("id") % 2 + 2023).cast("int").alias("year"),
    (F.col("id") % 3 + 1).cast("int").alias("day"),
)

sales.write.sortBy("shop").parquet("out/a")  # expect: sort-by-without-bucket-by
sales.write.sortBy("shop").bucketBy(2, "shop").saveAsTable("sorted_first")  # expect: none
sales.write.bucketBy(2, ["shop", "sale_id"]).sortBy(["shop"]).saveAsTable("listed")  # expect: none
sales.write.bucketBy(2, "shop").sortBy("shop").json("out/b")  # expect: bucket-by-path-write
sales.select(F.col("shop").cast("string")).write.bucketBy(2, "shop").text("out/c")  # expect: bucket-by-path-write
sales.write.bucketBy(2, "shop").save("out/d", format="orc")  # expect: bucket-by-path-write
sales.write.bucketBy(2, "shop").option("path", "out/e").save()  # expect: bucket-by-path-write
sales.write.bucketBy(2, "shop").format("noop").mode("overwrite").save()  # expect: bucket-by-path-write
sales.write.bucketBy(2, "DAY").saveAsTable("a", partitionBy="day")  # expect: bucket-column-is-partition-column
sales.write.partitionBy(["year", "day"]).bucketBy(2, "shop").sortBy("sale_id", "day").saveAsTable("b")  # expect: bucket-column-is-partition-column
sales.write.bucketBy(-4, "shop").saveAsTable("c")  # expect: invalid-count
sales.write.bucketBy("8", "shop").saveAsTable("d")  # expect: invalid-count
sales.write.bucketBy(8.0, "shop").saveAsTable("e")  # expect: invalid-count
sales.write.bucketBy(None, "shop").saveAsTable("f")  # expect: invalid-count
sales.write.bucketBy(100_001, "shop").saveAsTable("g")  # expect: invalid-count
sales.write.bucketBy(2**20, "shop").saveAsTable("h")  # expect: invalid-count
sales.write.bucketBy(3 // 4, "shop").saveAsTable("i")  # expect: invalid-count
sales.write.bucketBy(int(9 / 4), "shop").saveAsTable("j")  # expect: none
sales.write.bucketBy(spark.conf.get("spark.sql.shuffle.partitions"), "shop").saveAsTable("k")  # expect: invalid-count
sales.write.bucketBy(F.lit(2), "shop").saveAsTable("m")  # expect: invalid-count
sales.write.bucketBy(2, F.col("shop")).saveAsTable("n")  # expect: invalid-layout-column
sales.write.bucketBy(2, "shop").sortBy(F.desc("shop")).saveAsTable("o")  # expect: invalid-layout-column
sales.write.partitionBy(F.col("day")).parquet("out/f")  # expect: invalid-layout-column
sales.write.partitionBy(sales.day).parquet("out/g")  # expect: invalid-layout-column
sales.write.partitionBy(4).parquet("out/h")  # expect: invalid-layout-column
sales.write.partitionBy("year, day").parquet("out/i")  # expect: unknown-layout-column
sales.write.partitionBy("year(day)").parquet("out/j")  # expect: unknown-layout-column
sales.write.partitionBy("day", "day").parquet("out/k")  # expect: invalid-layout-column
sales.write.bucketBy(2, "shop", "SHOP").saveAsTable("p")  # expect: invalid-layout-column
sales.write.partitionBy().parquet("out/l")  # expect: none
sales.write.partitionBy([]).parquet("out/m")  # expect: none
sales.withColumnRenamed("day", "d").write.partitionBy("day").parquet("out/n")  # expect: unknown-layout-column
sales.groupBy("shop").count().write.partitionBy("day").csv("out/o")  # expect: unknown-layout-column
sales.groupBy("day").count().write.partitionBy("count").csv("out/p")  # expect: none
sales.groupBy("shop").agg(F.max("day")).write.partitionBy("max(day)").csv("out/q")  # expect: none
sales.write.bucketBy(2, "shop").sortBy("shop DESC").saveAsTable("q")  # expect: unknown-layout-column
sales.select("year", "day").write.partitionBy("day", "year").saveAsTable("r")  # expect: all-columns-partitioned
sales.write.partitionBy(sales.columns).parquet("out/r")  # expect: all-columns-partitioned
sales.select("day").distinct().write.json("out/s", mode="overwrite")  # expect: none
sales.withColumn("tags", F.array("shop")).write.partitionBy("tags").parquet("out/t")  # expect: invalid-layout-column
sales.withColumn("nothing", F.lit(None)).write.partitionBy("nothing").parquet("out/u")  # expect: invalid-layout-column
sales.repartition(-1)  # expect: invalid-count
sales.repartition(0, "shop").count()  # expect: invalid-count
sales.repartitionByRange(0, "shop").count()  # expect: invalid-count
sales.coalesce(0).count()  # expect: invalid-count
sales.coalesce(2.5).count()  # expect: invalid-count
sales.coalesce("2").count()  # expect: invalid-count
sales.repartition(sales.count() // 10).count()  # expect: none
spark.sql("SELECT /*+ REPARTITION(0) */ * FROM range(5)").count()  # expect: invalid-count
spark.sql("CREATE TABLE t (a INT, b INT) USING parquet CLUSTERED BY (c) INTO 2 BUCKETS")  # expect: unknown-layout-column
spark.sql("CREATE TABLE u (a INT, b INT) USING parquet PARTITIONED BY (c)")  # expect: unknown-layout-column
spark.sql("CREATE TABLE v (a INT, b INT) USING parquet PARTITIONED BY (c INT)")  # expect: none
spark.sql("CREATE TABLE w (a INT, b INT) USING parquet PARTITIONED BY (a, b)")  # expect: all-columns-partitioned
spark.sql("CREATE TABLE y (a INT, b INT) USING parquet PARTITIONED BY (a INT)")  # expect: invalid-layout-column
spark.sql("CREATE TABLE z (a INT, b INT) USING parquet CLUSTERED BY (a) INTO 500000 BUCKETS")  # expect: invalid-count
sales.writeTo("v2_a").using("parquet").partitionedBy("nope").create()  # expect: unknown-layout-column
sales.writeTo("v2_b").using("parquet").partitionedBy(F.col("day")).create()  # expect: none
sales.writeTo("v2_c").using("parquet").partitionedBy(F.bucket(2, "shop")).create()  # expect: none
stream = spark.readStream.format("rate").load()
stream.writeStream.bucketBy(4, "value")  # expect: bucketing-unsupported
stream.writeStream.format("parquet").bucketBy(4, "value").option("checkpointLocation", "out/cp").start("out/v")  # expect: bucketing-unsupported
