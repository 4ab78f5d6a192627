from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
sales = spark.range(0, 60, 1, 1).select(
    F.col("id").alias("sale_id"),
    (F.col("id") % 20).alias("shop"),
    (F.col("id") % 2 + 2023).cast("int").alias("year"),
    (F.col("id") % 3 + 1).cast("int").alias("day"),
)

for name in ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"]:
    sales.write.partitionBy("day").parquet(f"out/{name}")
sales.write.saveAsTable("t")
sales.write.option("header", True).csv("out/text")
spark.read.parquet("out/a").union(sales).write.mode("overwrite").parquet("out/a")  # expect: overwrite-own-input
spark.read.parquet("out/b").dropDuplicates().write.mode("overwrite").parquet("out/b")  # expect: overwrite-own-input
spark.read.parquet("out/c/day=1").write.mode("overwrite").parquet("out/c")  # expect: overwrite-own-input
spark.read.parquet("out/d").where("day = 1").drop("day").write.mode("overwrite").parquet("out/d/day=1")  # expect: overwrite-own-input
spark.read.parquet("out/e").where("day = 1").drop("day").write.mode("overwrite").parquet("out/e/day=2")  # expect: none
spark.read.parquet("out/f").coalesce(1).write.mode("overwrite").parquet("out/f")  # expect: overwrite-own-input
spark.read.parquet("out/g").createOrReplaceTempView("g")
spark.sql("SELECT * FROM g WHERE shop > 1").write.save("out/g", mode="overwrite")  # expect: overwrite-own-input
spark.read.parquet("out/h").write.mode("overwrite").parquet("out/h_clean")  # expect: none
spark.read.parquet("out/h_clean").write.mode("overwrite").parquet("out/h")  # expect: none
spark.createDataFrame(spark.read.parquet("out/i").collect()).write.mode("overwrite").parquet("out/i")  # expect: none
sales.join(spark.read.parquet("out/j"), "sale_id", "left_anti").write.mode("overwrite").parquet("out/j")  # expect: overwrite-own-input
spark.sql("INSERT OVERWRITE DIRECTORY 'out/k' USING parquet SELECT * FROM parquet.`out/k`")  # expect: overwrite-own-input
spark.read.parquet("out/l").rdd.toDF().write.mode("overwrite").parquet("out/l")  # expect: overwrite-own-input
spark.read.csv("out/text", header=True).write.mode("overwrite").csv("out/text")  # expect: overwrite-own-input
spark.table("t").cache().write.mode("overwrite").saveAsTable("t")  # expect: overwrite-own-input
spark.read.table("default.t").write.mode("overwrite").insertInto("t")  # expect: overwrite-own-input
spark.sql("INSERT OVERWRITE t SELECT * FROM t WHERE shop > 1")  # expect: overwrite-own-input
spark.table("t").write.mode("append").saveAsTable("t")  # expect: none
spark.table("t").localCheckpoint().write.mode("overwrite").saveAsTable("t")  # expect: none
spark.sql("CREATE VIEW over_t AS SELECT * FROM t")
spark.table("over_t").write.mode("overwrite").saveAsTable("t")  # expect: overwrite-own-input
sales.write.saveAsTable("s")
spark.table("s").write.mode("overwrite").parquet("spark-warehouse/s")  # expect: overwrite-own-input
sales.write.saveAsTable("u")
spark.sql("INSERT OVERWRITE u SELECT id, id, 1, 1 FROM range(9) WHERE id IN (SELECT shop FROM u)")  # expect: overwrite-own-input
sales.where("shop IN (SELECT shop FROM u)").write.mode("overwrite").saveAsTable("u")  # expect: overwrite-own-input
spark.sql("DROP VIEW over_t")
